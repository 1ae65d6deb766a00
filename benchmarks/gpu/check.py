#!/usr/bin/env python3
"""Reruns every check and benchmark that needs an NVIDIA GPU.

It needs nvcc, ncu and PyTorch, and a GPU that nothing else is using.
"""

import argparse
import sys
import time
import traceback
from pathlib import Path
from typing import Callable

import answers
import bench
import cost
import exact
import faults
import footprints
import gate
import live
import models
import opencl
import package
import sampling
import sharing
import sites
import windows
from rig import REPOSITORY, Rig, run

CHECKS: dict[str, Callable[[Rig], None]] = {
    "doctor": sampling.doctor,
    "accuracy": sampling.accuracy,
    "answers": answers.answers,
    "sites": sites.llama_sites,
    "sites-elsewhere": sites.other_sites,
    "sites-overhead": sites.overhead,
    "footprints": footprints.exact_bytes,
    "footprints-waste": footprints.waste,
    "footprints-fusion": footprints.fusion,
    "scenarios": sampling.scenarios,
    "levels": sampling.levels,
    "opencl": opencl.known_reads,
    "two-processes": sharing.two_processes,
    "ranks": sharing.ranks,
    "window": windows.traffic,
    "window-attach": windows.attaching,
    "window-repeats": windows.repeated,
    "window-paging": windows.paging,
    "window-cost": windows.cost,
    "window-decoder": windows.decoder_cost,
    "window-server": windows.pytorch_server,
    "faults": faults.faults,
    "own-profilers": faults.own_profilers,
    "gate": gate.gate,
    "watch": live.decode_share,
    "watch-pcie": live.host_link,
    "watch-processes": live.process_shares,
    "unprivileged": live.unprivileged,
    "start-up": cost.start_up,
    "launch-cost": cost.launch_cost,
    "paging-cost": cost.paging_cost,
    "graph-overhead": cost.graph_overhead,
    "eager-overhead": cost.eager_overhead,
    "training-overhead": answers.training_overhead,
    "decoder-overhead": answers.decoder_overhead,
    "long-run": cost.long_run,
    "exact-counts": exact.exact_counts,
    "exact-speed": exact.exact_speed,
    "models": models.models,
    "models-built": models.built_cases,
    "bench-gemm": bench.gemm,
    "bench-guide": bench.guide_tiles,
    "bench-streams": bench.streams,
    "bench-laplacian": bench.laplacian,
    "bench-opencl": bench.opencl,
    "bench-kernels": bench.kernels,
    "package": package.tarball_records,
    "wheel": package.wheel_records,
    "ncu-reports": exact.ncu_reports,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"all, or some of: {' '.join(CHECKS)}")
    parser.add_argument("--memroof", type=Path, default=REPOSITORY / "build/bin/memroof")
    parser.add_argument("--folder", type=Path, default=REPOSITORY / "build/gpu-checks")
    parser.add_argument("--pairs", type=int, default=7, help="of plain and recorded runs")
    parser.add_argument("--babelstream", type=Path, action="append", help="a CUDA build of it")
    parser.add_argument("--clpeak", type=Path)
    parser.add_argument("--tarball", type=Path, help="from scripts/package")
    parser.add_argument("--wheel", type=Path, help="from scripts/package")
    parser.add_argument("--other-cupti", type=Path, action="append", help="another CUDA's library")
    arguments = parser.parse_args()
    if unknown := set(arguments.checks) - set(CHECKS):
        parser.error(f"there is no check named {' or '.join(unknown)}")

    arguments.folder.mkdir(parents=True, exist_ok=True)
    for earlier in arguments.folder.glob("ncu-*.csv"):
        earlier.unlink()  # the peer must run on this card, now
    rig = Rig(arguments.memroof.resolve(), arguments.folder.resolve(), arguments.pairs)
    rig.babelstreams, rig.clpeak = arguments.babelstream or [], arguments.clpeak
    rig.tarball, rig.wheel = arguments.tarball, arguments.wheel
    rig.other_cuptis = [library.resolve() for library in arguments.other_cupti or []]
    print(run(["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]).out)
    for name in arguments.checks or CHECKS:
        start = time.perf_counter()
        try:
            CHECKS[name](rig)
        except Exception:  # the other checks are still worth running
            rig.expect(name, False, traceback.format_exc())
        print(f"      ({name}: {time.perf_counter() - start:.0f} s)\n", flush=True)
    print(f"{len(rig.missed)} missed", *rig.missed, sep="\n  ")
    return 1 if rig.missed else 0


if __name__ == "__main__":
    sys.exit(main())
