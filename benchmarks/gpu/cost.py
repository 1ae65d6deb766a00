"""What recording costs the program, and the launcher."""

import os
import statistics
import subprocess
import time

from rig import DECODE_STEP_BYTES, Command, Rig, decode, ms_per_step, overhead_pct, run, warning_ids
from windows import step_us


def overhead(rig: Rig, mode: str, pairs: int, limit_pct: float) -> None:
    plain = [str(word) for word in decode(300, mode)]
    recorded = rig.recorder("overhead", plain, "--quiet")
    median = overhead_pct(
        lambda on: ms_per_step(run(recorded if on else plain).out), pairs, "ms a step"
    )
    figure = f"{median:+.1f}%, the median of {pairs} pairs (limit {limit_pct}%)"
    rig.expect(f"overhead in {mode} mode", median <= limit_pct, figure)


def graph_overhead(rig: Rig) -> None:
    overhead(rig, "graph", min(rig.pairs, 3), 2)  # graph mode hardly varies


def eager_overhead(rig: Rig) -> None:
    overhead(rig, "eager", rig.pairs, 10)


def start_up(rig: Rig) -> None:
    """The whole added time of a short CUDA program, so the report at its end counts too."""
    plain = [rig.program("scenarios"), "accumulate"]
    recorded = rig.recorder("start-up", plain)
    added = statistics.median(run(recorded).seconds - run(plain).seconds for _ in range(3))
    rig.expect("start-up and report", added <= 1.5, f"{added:.2f} s (limit 1.5 s)")


def launch_cost(rig: Rig) -> None:
    """The program does nothing but launch, 200 times a step."""
    plain = [rig.program("scenarios"), "serve", 1.5]
    kinds: dict[str, Command] = {
        "plain": plain,
        "recorded": rig.recorder("launches", plain, "--quiet"),
        "with --api-calls": rig.recorder("launches", plain, "--quiet", "--api-calls"),
    }
    turns = [[step_us(run(command).out)[1] / 200 for command in kinds.values()] for _ in range(3)]
    launch_us: dict[str, float] = {
        kind: statistics.median(turn[at] for turn in turns) for at, kind in enumerate(kinds)
    }
    figure = ", ".join(f"{kind} {us:.2f} us" for kind, us in launch_us.items())
    rig.expect("a launch's CPU time", launch_us["recorded"] - launch_us["plain"] <= 3, figure)


def paging_cost(rig: Rig) -> None:
    """The solver's host touches managed memory, so page faults limit its loop."""
    plain: Command = [rig.program("solver")]
    recorded = rig.recorder("paging", plain, "--quiet")
    pct = overhead_pct(lambda on: ms_per_step(run(recorded if on else plain).out), 3, "ms a step")
    rig.expect("overhead on a loop that pages", pct <= 50, f"{pct:+.0f}% (limit 50%)")


def long_run(rig: Rig) -> None:
    step_ms = ms_per_step(run(decode(100, "graph")).out)
    steps = round(60_000 / step_ms)
    start = time.perf_counter()
    launcher = subprocess.Popen(
        rig.recorder("long", decode(steps, "graph")),
        stdout=subprocess.DEVNULL,
        stderr=(rig.folder / "long.txt").open("w"),
    )
    # The kernel's totals for a child include the program's, so read the launcher's own.
    peak_mb = 0.0
    busy_cores = 0.0
    while launcher.poll() is None:
        with open(f"/proc/{launcher.pid}/status") as status:
            peaks_kib = [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
        peak_mb = max([peak_mb, *(kib * 1024 / 1e6 for kib in peaks_kib)])
        if (elapsed := time.perf_counter() - start) < 60:  # the report comes later
            with open(f"/proc/{launcher.pid}/stat") as stat:
                ticks = sum(map(int, stat.read().rsplit(")", 1)[1].split()[11:13]))
            busy_cores = ticks / os.sysconf("SC_CLK_TCK") / elapsed
        time.sleep(0.01)
    seconds = time.perf_counter() - start
    report = rig.analyze(rig.profile("long"))
    size_mb = os.path.getsize(rig.profile("long")) / 1e6
    rig.profile("long").unlink()

    launches = sum(kernel["calls"] for kernel in report["kernels"])
    print(f"      {launches:,} launches, {seconds:.0f} s in all, a profile of {size_mb:.0f} MB")
    lossless = not report["losses"] and "samples-lost" not in warning_ids(report)
    rig.expect("60 s lose nothing", lossless, str(report["losses"] or ""))
    rig.expect("the launcher's peak memory", peak_mb < 800, f"{peak_mb:.0f} MB (limit 800 MB)")
    rig.expect("the launcher's load", busy_cores <= 2, f"{busy_cores:.2f} cores (limit 2)")
    step = report["steps"][0]
    read_per_step = step["hbm"]["read_bytes"] / step["count"]
    rig.expect_near("bytes read a step", read_per_step, DECODE_STEP_BYTES, 1)
