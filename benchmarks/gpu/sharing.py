"""Processes and ranks that share one GPU."""

import os
import subprocess
from pathlib import Path

from rig import Json, Rig, kernel_named, run, warning_ids

GIB = 1 << 30


def report_with_arguments(rig: Rig, *profiles: Path) -> Json:
    """The processes differ only in their arguments."""
    return rig.analyze(*profiles, "--keep-arguments")


def expect_split(rig: Rig, label: str, report: Json) -> None:
    """One process reads 1 GiB a launch, and the other reads nothing."""
    reads = {
        process["command"].split()[-2]: process["hbm"]["read_bytes"]
        for process in report["processes"]
    }
    truth = kernel_named(report, "read_sized")["calls"] * GIB
    rig.expect_near(f"{label}, the streaming one", reads["steady"], truth, 5)
    rig.expect_near(f"{label}, the compute-bound one", reads["compute"], 0, 5, floor=0.05 * truth)
    ids = warning_ids(report)
    rig.expect(f"{label} warn of pre-emption", any("empt" in each for each in ids), " ".join(ids))
    rig.expect(f"{label} lose no samples", "samples-lost" not in ids)


def two_processes(rig: Rig) -> None:
    both = ["sh", "-c", '"$0" steady 1 & "$0" compute 1; wait', rig.program("scenarios")]
    run(rig.recorder("two-processes", both, "--keep-arguments"))
    expect_split(rig, "two processes", report_with_arguments(rig, rig.profile("two-processes")))


def ranks(rig: Rig) -> None:
    """Rank 0 ends first, and sampling must outlast it."""
    launchers = [
        subprocess.Popen(
            rig.recorder("rank-%r", [rig.program("scenarios"), *work], "--keep-arguments"),
            env=os.environ | {"RANK": str(rank), "WORLD_SIZE": "2"},
            stdout=subprocess.DEVNULL,
        )
        for rank, work in enumerate([("compute", 0.5), ("steady", 1.5)])
    ]
    rig.expect("both ranks end", [launcher.wait(30) for launcher in launchers] == [0, 0])
    profiles = [rig.profile(f"rank-{rank}") for rank in range(2)]
    report = report_with_arguments(rig, *profiles)
    expect_split(rig, "two ranks", report)
    truth = kernel_named(report, "read_sized")["calls"] * GIB
    rig.expect_near("their GPU, counted once", report["devices"][0]["hbm"]["read_bytes"], truth, 1)
