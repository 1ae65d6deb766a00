#!/usr/bin/env python3
"""Times `memroof analyze` on a wide ROCm Compute Profiler workload, repeated to many dispatches.

    benchmarks/amd_workload.py build/bin/memroof "$MEMROOF_CORPUS/amd/mi300x-vcopy"
"""

import argparse
import csv
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from resource_use import measure

TIMESTAMPS = ("Start_Timestamp", "End_Timestamp")
REPEAT_EVERY_NS = 1_000_000


def repeat_table(source: Path, target: Path, dispatches: int) -> None:
    """Repeats the rows of a table of dispatches, with fresh ids and later times."""
    with source.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    if "Dispatch_ID" not in header:
        shutil.copyfile(source, target)
        return
    dispatch = header.index("Dispatch_ID")
    times = [header.index(name) for name in TIMESTAMPS if name in header]
    with target.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        for number in range(dispatches):
            repeat, original = divmod(number, len(rows))
            row = rows[original].copy()
            row[dispatch] = str(int(rows[0][dispatch]) + number)
            for column in times:
                row[column] = str(int(row[column].split(".")[0]) + repeat * REPEAT_EVERY_NS)
            writer.writerow(row)


def report(label: str, command: list[str], runs: int) -> None:
    costs = [measure(command) for _ in range(runs)]
    walls = [cost.wall_s for cost in costs]
    print(
        f"{label}: {statistics.median(walls):.2f} s ({min(walls):.2f} to {max(walls):.2f}), "
        f"{statistics.median(cost.cpu_s for cost in costs):.2f} s of CPU, "
        f"{max(cost.peak_mb for cost in costs):.0f} MB at most"
    )


def check_result(memroof: str, original: Path, repeated: Path, dispatches: int) -> None:
    """A dispatch must move the same bytes in the long workload as in the original."""

    def kernel(workload: Path) -> tuple[int, float]:
        command = [memroof, "analyze", str(workload), "--format", "json"]
        first = json.loads(subprocess.check_output(command))["kernels"][0]
        return first["calls"], first["traffic"]["hbm"]["bytes"] / first["calls"]

    _, expected_bytes = kernel(original)
    calls, found_bytes = kernel(repeated)
    if calls != dispatches or abs(found_bytes / expected_bytes - 1) > 0.001:
        sys.exit(f"wrong result: {calls} calls of {found_bytes} bytes, not {expected_bytes}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memroof")
    parser.add_argument("workload", type=Path, help="a workload folder of one kernel")
    parser.add_argument("--dispatches", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--peer", help="rocprof-compute, to time on the same folder")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for table in arguments.workload.glob("*.csv"):
            repeat_table(table, folder / table.name, arguments.dispatches)
        table_mb = (folder / "pmc_perf.csv").stat().st_size / 1e6
        print(f"{arguments.dispatches} dispatches; pmc_perf.csv is {table_mb:.0f} MB")
        check_result(arguments.memroof, arguments.workload, folder, arguments.dispatches)
        for form in ("text", "json"):
            command = [arguments.memroof, "analyze", name, "--format", form]
            report(f"memroof, {form}", command, arguments.runs)
        if arguments.peer:
            # Blocks 2 and 3 are System Speed-of-Light and the memory chart.
            report("peer", [arguments.peer, "analyze", "-p", name, "-b", "2", "3"], 1)


if __name__ == "__main__":
    main()
