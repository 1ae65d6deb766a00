#!/usr/bin/env python3
"""Times memroof on a long made-up decoding run and on many ranks, and checks against the truth.

    cmake --build build --target memroof decode_spool && benchmarks/decode_scale.py build

Ten million launches need 7 GB in the temporary folder. decode_spool.cpp describes the run.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from resource_use import Cost, measure

TARGET_SECONDS = 60
TARGET_MB = 2000
# Of the cost of a launch in the whole run over that in a tenth of it.
MOST_GROWTH = 1.3
LEAST_BYTES_PER_CALL = 50e6
MOST_ERROR_OF_A_KERNEL = 0.01
MOST_ERROR_OF_A_SUM = 0.001

Json = dict[str, Any]


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"wrong result: {what}")


def check_kernels(found: list[Json], truth: Json) -> float:
    """Returns the worst relative error in the reads of a large kernel."""
    require(sorted(k["name"] for k in found) == sorted(truth["kernels"]), "the kernels' names")
    worst = 0.0
    for kernel in found:
        true, hbm = truth["kernels"][kernel["name"]], kernel["traffic"]["hbm"]
        for key in ("calls", "time_ns"):
            require(kernel[key] == true[key], f"{key} of {kernel['name']}")
        large = true["read_bytes"] >= LEAST_BYTES_PER_CALL * true["calls"]
        for way in ("read", "write"):
            if hbm[f"{way}_bytes"] is None and not large:
                continue
            miss = abs(hbm[f"{way}_bytes"] - true[f"{way}_bytes"])
            require(miss <= hbm[f"{way}_error_bytes"], f"{way}s of {kernel['name']}: {hbm}, {true}")
        if large:
            worst = max(worst, abs(hbm["read_bytes"] / true["read_bytes"] - 1))
    require(worst <= MOST_ERROR_OF_A_KERNEL, f"a large kernel is off by {worst:.2%}")
    return worst


def check_report(report: Json, truths: list[Json]) -> float:
    """`truths` is by rank. Returns the worst relative error in the reads of a large kernel."""
    require(len(report["devices"]) == len(report["processes"]) == len(truths), "the ranks' number")
    worst = 0.0
    for process in report["processes"]:
        truth = truths[process["rank"]]
        steps = [step for step in report["steps"] if step["process"] == process["id"]]
        step = max(steps, key=lambda each: float(each["median_ns"]))
        require(step["count"] == truth["steps"], "the number of steps")
        device = report["devices"][step["device"]]
        true_bytes = sum(k["read_bytes"] + k["write_bytes"] for k in truth["kernels"].values())
        for name, whole in (("device", device), ("process", process), ("step", step)):
            error = whole["hbm"]["bytes"] / true_bytes - 1
            require(abs(error) <= MOST_ERROR_OF_A_SUM, f"a {name}'s bytes are off by {error:.2%}")
        kernels = [kernel for kernel in report["kernels"] if kernel["device"] == device["id"]]
        worst = max(worst, check_kernels(kernels, truth))
    return worst


def show(task: str, cost: Cost, remark: str = "") -> Cost:
    print(
        f"  {task:<16}{cost.wall_s:6.1f} s,{cost.cpu_s:6.1f} s of CPU,{cost.peak_mb:6.0f} MB"
        f"  {remark}".rstrip(),
        flush=True,
    )
    return cost


class Rig:
    def __init__(self, build: Path, folder: Path) -> None:
        self.memroof = str(build / "bin" / "memroof")
        self.generator = str(build / "benchmarks" / "decode_spool")
        self.folder = folder

    def record(self, profile: Path, launches: int, mode: str, rank: int = 0) -> tuple[Json, Cost]:
        """Returns the truth, and the cost of what `record` does once the program has ended."""
        command = [self.generator, f"{profile}.spool", str(launches), mode, str(rank)]
        truth = json.loads(subprocess.check_output(command))
        command = [self.memroof, "record", "--recorded-status", "0", "-f", "-o", str(profile)]
        cost = measure([*command, *(["--quiet"] if rank > 0 else []), "--", "decode"])
        require(profile.exists(), "record wrote no profile")
        return truth, cost

    def analyze(self, path: Path, truths: list[Json]) -> Cost:
        report = self.folder / "report.json"
        cost = measure([self.memroof, "analyze", str(path), "-o", str(report)])
        worst = check_report(json.loads(report.read_text()), truths)
        return show("analyze", cost, f"large kernels' reads are within {worst:.2%}")

    def export(self, path: Path, form: str, *options: str) -> None:
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            command = [self.memroof, "export", str(path), "--format", form, "-o", f"{name}/out"]
            show(f"export {form}", measure([*command, *options]))

    def long_run(self, launches: int, mode: str, exports: bool) -> Cost:
        profile = self.folder / "run.memroof"
        truth, cost = self.record(profile, launches, mode)
        print(f"{mode}: {launches:,} launches, {truth['samples']:,} samples")
        show("end of record", cost, f"the profile has {profile.stat().st_size / 1e6:.0f} MB")
        cost = self.analyze(profile, [truth])
        if exports:
            self.export(profile, "profile")
            self.export(profile, "csv")
            self.export(profile, "perfetto", "--to", "1")
        profile.unlink()
        return cost

    def many_ranks(self, launches: int, ranks: int, exports: bool) -> Cost:
        job = self.folder / "job"
        profiles = [job / f"rank-{rank}.memroof" for rank in range(ranks)]
        truths = [self.record(p, launches // ranks, "graph", r)[0] for r, p in enumerate(profiles)]
        print(f"{ranks} ranks of {launches // ranks:,} launches")
        cost = self.analyze(job, truths)
        if exports:
            self.export(job, "profile")
        shutil.rmtree(job)
        return cost


def misses_of(rig: Rig, case: str, launches: int, ranks: int, exports: bool) -> list[str]:
    if case == "ranks":
        tenth = rig.many_ranks(launches // ranks * (ranks // 10), ranks // 10, False)
        whole = rig.many_ranks(launches, ranks, exports)
        size_ratio = ranks / (ranks // 10)
    else:
        tenth = rig.long_run(launches // 10, case, False)
        whole = rig.long_run(launches, case, exports)
        size_ratio = 10
    ratio = whole.cpu_s / tenth.cpu_s
    print(f"  {size_ratio:.0f} times the size takes {ratio:.1f} times the CPU")
    targets = {
        "linear time": ratio <= MOST_GROWTH * size_ratio,
        f"{TARGET_SECONDS} s": case == "ranks" or whole.cpu_s <= TARGET_SECONDS,
        f"{TARGET_MB} MB": whole.peak_mb <= TARGET_MB,
    }
    return [f"{case} misses {target}" for target, met in targets.items() if not met]


def main() -> None:
    cases = ["graph", "eager", "ranks"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--case", choices=cases, action="append", help="only this one")
    parser.add_argument("--launches", type=int, default=10_000_000, help="of all ranks together")
    parser.add_argument("--ranks", type=int, default=256, help="10 or more")
    parser.add_argument("--exports", action="store_true", help="time `memroof export` too")
    parser.add_argument("--write", type=Path, help="only write this profile, of the first case")
    arguments = parser.parse_args()
    cases = arguments.case or cases

    with tempfile.TemporaryDirectory() as name:
        rig = Rig(arguments.build, Path(name))
        if arguments.write:
            print(json.dumps(rig.record(arguments.write, arguments.launches, cases[0])[0]))
            return
        misses = [
            miss
            for case in cases
            for miss in misses_of(rig, case, arguments.launches, arguments.ranks, arguments.exports)
        ]
    sys.exit("\n".join(misses) or None)


if __name__ == "__main__":
    main()
