"""That no fault harms the program, and that whatever it costs the recording is reported.

tests/faults runs CASES on PoCL and on the stand-in for CUDA too.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Sequence

from rig import Rig, kernel_named, per_call, run, warning_ids
from trial import Case, Run, Stage, keep_ignored_signals_to_ourselves, signal_job, signal_launcher


def outlive_the_launcher(running: Run) -> None:
    (running.folder / "go").touch()
    running.process.wait()


def kill_the_launcher(running: Run) -> None:
    if running.recorded:
        running.process.kill()
        running.process.wait()


CUT = "trace-cut-short"
TERM, INT = signal.SIGTERM, signal.SIGINT
CHECKPOINT = "work:50 pause await-signal work:50 signals exit:7"

CASES = [
    Case("a plain run", "state work:50 exit:3", 3, 50),
    Case("many threads", "threads:32:100", 0, 3200),
    Case("fork", "work:50 sleep:20 child:1 tidy work:50", 0, 100),
    Case("fork before the driver starts", "child:1 work:50 work:50", 0, 100),
    Case("fork and exec", "work:50 child:2 exec work:50 work:50", 0, 150),
    Case("exec", "work:50 pause exec work:50", 0, 100, CUT),
    Case(
        "a daemon that outlives the recording",
        "daemon:6 await:forked work:50 pause work:50 sleep:500 work:50 touch:forked await:go",
        0,
        50,
        CUT,
        outlive_the_launcher,
    ),
    Case(
        "a daemon that starts after the recording",
        "daemon:3 await:forked pause work:50 touch:forked",
        0,
        0,
        at_pause=outlive_the_launcher,
        on_disk=0,
    ),
    Case("_exit before anything is written", "work:50 _exit:4", 4, range(51), CUT),
    Case("abort", "work:50 pause abort", 134, 50, CUT),
    Case("exit from a signal handler", "work:50 exit-on:15 raise:15", 5, 50),
    Case("SIGTERM", "work:50 pause await-signal", 143, 50, CUT, signal_launcher(TERM)),
    Case("SIGTERM, caught", f"catch:15 {CHECKPOINT}", 7, 100, None, signal_launcher(TERM)),
    Case("SIGTERM for the job, caught", f"catch:15 {CHECKPOINT}", 7, 100, None, signal_job(TERM)),
    Case("SIGINT for the job", "work:50 pause await-signal", 130, 50, CUT, signal_job(INT)),
    Case(
        "a killed launcher",
        "work:50 pause work:50",
        0,
        100,
        "recording-unfinished",
        kill_the_launcher,
    ),
    Case(
        "no room to write",
        "work:50 pause limit-files:40000 work:3000",
        0,
        range(51, 3050),
        "recording-stopped",
    ),
]


def other_cupti_cases(library: Path) -> list[Case]:
    """Each is traced whole, or says that it was not."""
    case = Case("", "", 0, 100, excuse="tracer-unavailable")
    return [
        replace(case, name=f"{library}, loaded first", steps=f"load:{library} work:100"),
        replace(case, name=f"{library}, loaded later", steps=f"work:50 load:{library} work:50"),
    ]


def judge_all(rig: Rig, trials: Sequence[tuple[Stage, Case]]) -> None:
    """Several at once, so at most one may need the counters."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 6)) as pool:
        verdicts = [pool.submit(stage.judge, case) for stage, case in trials]
        for (stage, case), verdict in zip(trials, verdicts):
            complaints = verdict.result()
            rig.expect(f"{case.name} (--mode {stage.mode})", not complaints, complaints)


def unharmed(rig: Rig, tracing: Stage) -> None:
    cases = CASES + [case for library in rig.other_cuptis for case in other_cupti_cases(library)]
    judge_all(rig, [(tracing, case) for case in cases])
    caught = next(case for case in CASES if case.name == "SIGTERM, caught")
    for case in (CASES[0], caught):
        judge_all(rig, [(replace(tracing, mode="sample"), case)])
    if not rig.other_cuptis:
        print("skip  an older or newer CUPTI: name one with --other-cupti")


def killed_program(rig: Rig) -> None:
    outcome = run(rig.recorder("killed", [rig.program("scenarios"), "killed"]), check=False)
    spin = kernel_named(rig.analyze(rig.profile("killed")), "spin")
    lost_s = (int(outcome.out.split()[-1]) - spin["calls"]) * spin["time_ns"] / spin["calls"] / 1e9
    holds = outcome.status == 128 + signal.SIGKILL and lost_s < 1
    rig.expect("a killed program", holds, f"status {outcome.status}, {lost_s:.2f} s of work lost")


def killed_launcher(rig: Rig) -> None:
    spool = Path(f"{rig.profile('orphan')}.spool")
    shutil.rmtree(spool, ignore_errors=True)
    command = rig.recorder("orphan", [rig.program("scenarios"), "steady", 2.5])
    launcher = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert launcher.stdout is not None
    launcher.stdout.readline()
    started = time.perf_counter()
    while time.perf_counter() - started < 1.5:
        launcher.stdout.readline()
    launcher.kill()
    rounds = int(launcher.communicate()[0].split()[-1]) + 1  # the program runs on

    kernel = kernel_named(rig.analyze(spool), "read_sized")
    sampled_s = 2.5 * kernel["traffic"]["hbm"]["coverage_pct"] / 100
    holds = kernel["calls"] == rounds and sampled_s > 0.5
    rig.expect("a killed launcher", holds, f"samples for {sampled_s:.2f} s of its 1.5 s")
    rig.expect_near("its traffic", per_call(kernel, "hbm", "read_bytes"), 1 << 30, 3)
    shutil.rmtree(spool)


def counters_taken(rig: Rig) -> None:
    inner = rig.recorder("inner", [rig.program("scenarios"), "accumulate"])
    outcome = run(rig.recorder("outer", inner))
    report = rig.analyze(rig.profile("inner"))
    warned = {"counters-unavailable", "counters-from-gpm"} & set(warning_ids(report))
    holds = bool(warned) and outcome.out == "10\n"
    rig.expect("busy counters leave a trace", holds and len(report["kernels"]) == 2)


def own_profilers(rig: Rig) -> None:
    sampled = {"in sample mode": ["--mode", "sample"]}
    exact = {"in exact mode": ["--mode", "exact", "--kernel", "reduce"]}
    windowed = {"after a window": ["--paused", "--duration", "0.4"]}
    for name, cases in ("torch", sampled | exact | windowed), ("jax", sampled | windowed):
        program = [sys.executable, Path(__file__).with_name("own_profiler.py"), name]
        alone = run(program)
        profile = rig.profile(f"own-{name}")
        for case, options in cases.items():
            profile.unlink(missing_ok=True)
            awaited = [profile] if "--paused" in options else []
            recorded = run(rig.recorder(f"own-{name}", [*program, *awaited], "--quiet", *options))
            counts = [re.findall(r"saw (\d+)", each.out) for each in (alone, recorded)]
            same = recorded.out == alone.out and "0" not in counts[0]
            rig.expect(f"{name}'s profiler {case}", same, f"{counts[1]} of {counts[0]} events")
            said = [line for line in recorded.err.splitlines() if not line.startswith("memroof:")]
            quiet = len(said) == len(alone.err.splitlines())
            rig.expect("it has no more to say", quiet, "" if quiet else recorded.err)
            report = rig.analyze(profile)
            # A window that has closed misses nothing, and so has no warning.
            warns = "tracer-displaced" in warning_ids(report)
            kept = bool(report["kernels"]) and warns != bool(awaited)
            rig.expect("the work before it is recorded", kept)


def faults(rig: Rig) -> None:
    stage = Stage(rig.memroof, rig.folder / "faults", [rig.program("scenarios"), "steps"])
    keep_ignored_signals_to_ourselves()
    shutil.rmtree(stage.folder, ignore_errors=True)
    unharmed(rig, stage)
    killed_program(rig)
    killed_launcher(rig)
    counters_taken(rig)
