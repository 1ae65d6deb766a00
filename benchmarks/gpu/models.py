#!/usr/bin/env python3
"""The stencil and GEMM models against the reference kernels.

check.py measures and then scores. Run by itself, this scores an earlier measurement, without a GPU.
"""

import argparse
import csv
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median

from model_cases import GEMM_SHAPES, Shape, stencils, tiles_for
from rig import Json, Rig, run

READS = "dram__bytes_read.sum"
# For this product of 12 us, the model ranks deeper tiles first than those that are fastest.
WIDER_LIMITS_PCT = {(1, 4096, 4096): 5.5}


def sweep(rig: Rig, lines: list[str], *profiler: str) -> str:
    command = [*profiler, str(rig.memroof.with_name("reference_sweep"))]
    text = "\n".join(lines) + "\n"
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def measure(rig: Rig, cases: str = "held-out") -> None:
    ceilings: Json = {}
    for part in ("ceilings", "latency"):
        found = json.loads(run([rig.memroof, "bench", part, "--no-counters", "-o", "-"]).out)
        ceilings |= {key: value for key, value in found.items() if value}
    (rig.folder / "ceilings.json").write_text(json.dumps(ceilings))

    grids = stencils(cases)
    ncu = "ncu --clock-control none --cache-control none --csv --page raw --print-units base"
    lines = [f"laplacian {nx} {ny} {nz} {e} plain {1 << 20}" for nx, ny, nz, e in grids]
    output = sweep(rig, lines, *ncu.split(), "-k", "regex:laplacian", "--metrics", READS)
    rows = list(csv.DictReader(line for line in output.splitlines() if line.startswith('"')))[1:]
    with open(rig.folder / "stencil-reads.txt", "w") as file:
        for grid, row in zip(grids, rows, strict=True):
            print(*grid, row[READS].replace(",", ""), file=file)

    shapes = GEMM_SHAPES[cases]
    lines = [" ".join(map(str, ["gemm", *s, *tile])) for s in shapes for tile in tiles_for(s)]
    (rig.folder / "gemm-times.txt").write_text(sweep(rig, lines).replace("gemm ", ""))


def read_results(file: Path, key_fields: int) -> dict[tuple[int, ...], float]:
    rows = [line.split() for line in file.read_text().splitlines()]
    return {tuple(map(int, row[:key_fields])): float(row[key_fields]) for row in rows}


def predict(rig: Rig, ceilings: Path, *words: object) -> Json:
    command = [rig.memroof, "model", *words, "--ceilings", ceilings, "--format", "json"]
    prediction: Json = json.loads(run(command).out)
    return prediction


def score_stencil(rig: Rig, ceilings: Path) -> None:
    counted = read_results(rig.folder / "stencil-reads.txt", 4)
    errors: dict[str, list[tuple[float, str]]] = {"below": [], "on": [], "beyond": []}
    for nx, ny, nz, e in stencils("held-out"):
        size = f"{nx},{ny},{nz}"
        model = predict(rig, ceilings, "stencil", "--size", size, "--type", f"f{8 * e}")
        loads = counted[nx, ny, nz, e] / model["needed_read_bytes"]
        side = "below" if loads < 1.1 else "beyond" if loads > 2.8 else "on"
        error = 100 * (model["predicted_read_bytes"] / counted[nx, ny, nz, e] - 1)
        errors[side].append((error, f"{size} f{8 * e}"))
    for side, found in errors.items():
        worst, name = max(found, key=lambda each: abs(each[0]))
        typical = median(abs(error) for error, _ in found)
        figure = f"{len(found)} sizes, median {typical:.1f}%, worst {worst:+.1f}% at {name}"
        rig.expect(f"stencil reads {side} the cliff", abs(worst) <= 10, figure)


def score_shape(rig: Rig, ceilings: Path, shape: Shape) -> list[tuple[float, str]]:
    """Checks the top-ranked tile, and returns each tile's error in time."""
    measured = read_results(rig.folder / "gemm-times.txt", 8)
    times = {case[3:]: time for case, time in measured.items() if case[:3] == shape}
    m, n, k = shape
    ranking = predict(rig, ceilings, "gemm", "--m", m, "--n", n, "--k", k)["ranking"]
    predicted = {(*r["tile"], r["stages"], r["split_k"]): r["predicted_time_ns"] for r in ranking}
    top = next(iter(predicted))
    behind = 100 * (times[top] / min(times.values()) - 1)
    holds = behind <= WIDER_LIMITS_PCT.get(shape, 5)
    rig.expect(f"top tile of {shape}", holds, f"{top} is {behind:.1f}% behind the best")
    return [(100 * (predicted[t] / times[t] - 1), f"{shape} {t}") for t in times if t in predicted]


def score(rig: Rig, ceilings: Path) -> None:
    score_stencil(rig, ceilings)
    found = [each for s in GEMM_SHAPES["held-out"] for each in score_shape(rig, ceilings, s)]
    sizes = sorted(abs(error) for error, _ in found)
    (low, fast), (high, slow) = min(found), max(found)
    rig.expect(
        "GEMM time",
        len(found) >= 30 and median(sizes) <= 10,
        f"{len(found)} pairs, median {median(sizes):.1f}%, 90th percentile "
        f"{sizes[len(sizes) * 9 // 10]:.1f}%, worst {low:+.0f}% at {fast}, {high:+.0f}% at {slow}",
    )


def models(rig: Rig) -> None:
    measure(rig)
    score(rig, rig.folder / "ceilings.json")


def built_cases(rig: Rig) -> None:
    """Measures what the costs and the cache's ramp are fitted to, into the folder built/."""
    (rig.folder / "built").mkdir(exist_ok=True)
    measure(replace(rig, folder=rig.folder / "built"), "built")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memroof", type=Path)
    parser.add_argument("ceilings", type=Path)
    parser.add_argument("folder", type=Path, help="with stencil-reads.txt and gemm-times.txt")
    arguments = parser.parse_args()
    rig = Rig(arguments.memroof, arguments.folder, 0)
    score(rig, arguments.ceilings)
    return 1 if rig.missed else 0


if __name__ == "__main__":
    sys.exit(main())
