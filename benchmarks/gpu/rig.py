"""What the GPU checks share: running memroof, its peers and the workloads, and keeping score."""

import csv
import json
import re
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, Callable, Sequence

REPOSITORY = Path(__file__).resolve().parents[2]
SOURCES = {
    "known_traffic": REPOSITORY / "examples/known_traffic.cu",
    "scenarios": REPOSITORY / "benchmarks/gpu/scenarios.cu",
    "footprints": REPOSITORY / "benchmarks/gpu/programs/footprints.cu",
    "solver": REPOSITORY / "benchmarks/gpu/programs/solver.cu",
}
DECODE_STEP_BYTES = 4_026_531_840  # that examples/decode.py must read

Json = dict[str, Any]
Command = Sequence[object]


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    seconds: float


@dataclass
class Rig:
    memroof: Path
    folder: Path  # takes the programs, the profiles and the peers' output
    pairs: int
    babelstreams: list[Path] = field(default_factory=list)
    clpeak: Path | None = None
    tarball: Path | None = None
    wheel: Path | None = None
    other_cuptis: list[Path] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)

    def program(self, name: str) -> Path:
        binary = self.folder / name
        if not binary.exists() or binary.stat().st_mtime < SOURCES[name].stat().st_mtime:
            run([*"nvcc -g -lineinfo -O3 -arch=native -o".split(), binary, SOURCES[name]])
        return binary

    def profile(self, name: str) -> Path:
        return self.folder / f"{name}.memroof"

    def recorder(self, name: str, command: Command, *options: str) -> list[str]:
        words = [self.memroof, "record", "--force", "-o", self.profile(name), *options, "--"]
        return [str(word) for word in [*words, *command]]

    def record(self, name: str, command: Command, *options: str) -> Json:
        run(self.recorder(name, command, *options))
        return self.analyze(self.profile(name))

    def analyze(self, *arguments: Path | str) -> Json:
        command = [self.memroof, "analyze", "--format", "json", *arguments]
        report: Json = json.loads(run(command).out)
        return report

    def ncu(self, name: str, command: Command, metrics: Sequence[str], *options: str) -> str:
        """Nsight Compute's output. It is slow, so it runs once for each name."""
        kept = self.folder / f"ncu-{name}.csv"
        if not kept.exists():
            fixed = "--clock-control none --cache-control none --csv --page raw --print-units base"
            mangled = "--print-kernel-base mangled"
            peer = ["ncu", *fixed.split(), *mangled.split(), "--metrics", ",".join(metrics)]
            kept.write_text(run([*peer, *options, *command]).out)
        return kept.read_text()

    def expect(self, what: str, holds: bool, figure: str = "") -> None:
        print(f"{'ok  ' if holds else 'MISS'}  {what}{': ' if figure else ''}{figure}", flush=True)
        if not holds:
            self.missed.append(what)

    def expect_near(
        self, what: str, value: float, truth: float, pct: float, floor: float = 0
    ) -> None:
        off = f"{100 * (value / truth - 1):+.2f}%" if truth else "-"
        holds = abs(value - truth) <= max(pct / 100 * truth, floor)
        self.expect(what, holds, f"{value:,.0f} against {truth:,.0f} ({off}; limit {pct}%)")


def run(command: Command, check: bool = True) -> Outcome:
    start = time.perf_counter()
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=300)
    if check and done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} gave {done.returncode}:\n{done.stderr}")
    return Outcome(done.returncode, done.stdout, done.stderr, time.perf_counter() - start)


def overhead_pct(measure: Callable[[bool], float], pairs: int, unit: str) -> float:
    """The median over alternating pairs. `measure` is told whether to record."""
    overheads = []
    for pair in range(pairs):
        order = [False, True] if pair % 2 == 0 else [True, False]
        times = {recorded: measure(recorded) for recorded in order}
        print(f"      plain {times[False]:.4g}, recorded {times[True]:.4g} {unit}", flush=True)
        overheads.append(100 * (times[True] / times[False] - 1))
    return median(overheads)


def decode(steps: int, mode: str) -> list[object]:
    return [sys.executable, REPOSITORY / "examples/decode.py", steps, mode]


def ms_per_step(output: str) -> float:
    return float(re.findall(r"([\d.]+) ms/step", output)[0])


def ncu_means(output: str, metric: str) -> dict[str, float]:
    """The metric's mean over the launches of each mangled name, read without memroof."""
    rows = list(csv.DictReader(line for line in output.splitlines() if line.startswith('"')))
    values: dict[str, list[float]] = {}
    for row in rows[1:]:  # the first holds the units
        values.setdefault(row["Kernel Name"], []).append(float(row[metric].replace(",", "")))
    return {name: sum(each) / len(each) for name, each in values.items()}


def kernel_named(report: Json, name: str) -> Json:
    found: Json = next(kernel for kernel in report["kernels"] if name in kernel["name"])
    return found


def main_loop(report: Json) -> Json:
    loop: Json = report["steps"][report["verdict"]["step"]]
    return loop


def per_call(kernel: Json, level: str, key: str) -> float:
    """NaN, which misses every target, where memroof has no figure."""
    value = (kernel["traffic"][level] or {}).get(key)
    return float("nan") if value is None else float(value / kernel["calls"])


def warning_ids(report: Json) -> list[str]:
    return [warning["id"] for warning in report["warnings"]]
