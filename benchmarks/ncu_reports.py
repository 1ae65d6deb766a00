#!/usr/bin/env python3
"""Holds memroof's reading of Nsight Compute's reports against ncu's own, which needs no GPU.

Each report must give the figures of the CSV and the text that ncu makes of it. The smallest is then
repeated up to 250 MB, and timed.
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from resource_use import measure

FORMS = {"csv": ["--csv", "--page", "raw"], "text": ["--page", "raw"]}


def figures_of(memroof: Path, file: Path) -> list[float]:
    command: list[Any] = [memroof, "analyze", file, "--format", "json"]
    report = json.loads(subprocess.check_output(command))
    kernels = report["kernels"]
    figures = [len(kernels), report["devices"][0]["hbm_peak_bytes_per_s"] or 0]
    figures += [sum(each[key] or 0 for each in kernels) for key in ("calls", "time_ns")]
    for level in ("hbm", "l2", "l1"):
        figures.append(sum((each["traffic"][level] or {}).get("bytes") or 0 for each in kernels))
    return figures


def varint_at(data: bytes, at: int) -> tuple[int, int]:
    end = next(i for i in range(at, len(data)) if data[i] < 128) + 1
    return sum((byte & 127) << 7 * i for i, byte in enumerate(data[at:end])), end


def blocks_without_names(report: bytes) -> bytes:
    """They can follow the report any number of times, since names are given only once."""
    blocks = b""
    at = 8 + struct.unpack_from("<I", report, 4)[0]
    while at < len(report):
        end = at + 4 + struct.unpack_from("<I", report, at)[0]
        header, payload_bytes, at = b"", 0, at + 4
        while at < end:
            number, after = varint_at(report, at + 1)
            after += number if report[at] & 7 == 2 else 0
            header += b"" if report[at] >> 3 == 4 else report[at:after]
            payload_bytes = number if report[at] >> 3 == 5 else payload_bytes
            at = after
        at += payload_bytes
        blocks += struct.pack("<I", len(header)) + header + report[end:at]
    return blocks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memroof", type=Path)
    parser.add_argument("ncu", type=Path)
    parser.add_argument("reports", type=Path, nargs="+")
    options = parser.parse_args()
    differing = 0
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export")
        for report in options.reports:
            ours = figures_of(options.memroof, report)
            for form, words in FORMS.items():
                command = [options.ncu, "--import", report, "--print-units", "base", *words]
                export.write_bytes(subprocess.check_output(command))
                theirs = figures_of(options.memroof, export)
                # ncu prints two decimals.
                same = all(abs(a - b) <= 1e-3 * max(a, b) for a, b in zip(ours, theirs))
                differing += not same
                print(report.name, form, "same" if same else f"DIFFERS: {theirs}", ours)

        whole = min((each.read_bytes() for each in options.reports), key=len)
        blocks = blocks_without_names(whole)
        with export.open("wb") as large:
            large.write(whole)
            while large.tell() < 250e6:
                large.write(blocks)
        use = measure([str(options.memroof), "analyze", str(export), "--format", "json"])
        launches = figures_of(options.memroof, export)[2]
    print(f"250 MB of {launches} launches: {use.wall_s:.1f} s, {use.peak_mb:.0f} MB")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
