"""Recording part of a run."""

import signal
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rig import (
    REPOSITORY,
    Command,
    Json,
    Rig,
    kernel_named,
    main_loop,
    overhead_pct,
    per_call,
    run,
    warning_ids,
)

WINDOW_S = 0.4
ON_REQUEST = "--quiet", "--paused", "--duration", str(WINDOW_S)

# One thread replays decode.py's graph while another checks sums, through a window for each profile.
SERVER = """
import os, runpy, signal, sys, threading, torch
_, model, *profiles = sys.argv
sys.argv = [model, "1", "graph"]
step = runpy.run_path(model)["run"]
numbers = torch.arange(1 << 20, device="cuda")
replays = []
def replay():
    with torch.cuda.stream(torch.cuda.Stream()):
        while not os.path.exists(profiles[-1]):
            step()
            torch.cuda.current_stream().synchronize()
    replays.append("done")
thread = threading.Thread(target=replay, daemon=True)
thread.start()
for profile in profiles:
    os.kill(os.getppid(), signal.SIGUSR1)
    while not os.path.exists(profile):
        assert (2 * numbers).sum().item() == (1 << 20) * ((1 << 20) - 1)
thread.join()
assert replays
"""

# Prints when each of decode.py's steps ended and its microseconds. Given a profile's path, it opens
# a window after 1 s, and runs on until a second after that profile is written.
DECODER = """
import os, runpy, signal, sys, threading, time, torch
_, model, *profile = sys.argv
sys.argv = [model, "300", "graph"]
step = runpy.run_path(model)["run"]
if profile:
    threading.Timer(1, os.kill, (os.getppid(), signal.SIGUSR1)).start()
end = time.time() + 3.5
while (start := time.time()) < end:
    step()
    torch.cuda.synchronize()
    print(start, 1e6 * (time.time() - start))
    if profile and not os.path.exists(profile[0]):
        end = max(end, start + 1)
"""


def traffic(rig: Rig) -> None:
    server = [rig.program("scenarios"), "steady", 2.5]
    report = rig.record("window", server, "--delay", "1", "--duration", "0.8")
    kernel = kernel_named(report, "read_sized")
    rig.expect_near("a window's reads", per_call(kernel, "hbm", "read_bytes"), 1 << 30, 3)
    faults = [*warning_ids(report), *(loss["id"] for loss in report["losses"])]
    figure = f"{report['devices'][0]['window_ns'] / 1e9:.2f} s of 0.8 {' '.join(faults)}"
    rig.expect("a window has no warning", not faults, figure)


def expect_length(rig: Rig, what: str, report: Json) -> None:
    open_s = report["devices"][0]["window_ns"] / 1e9
    rig.expect(what, abs(open_s - WINDOW_S) < 0.3, f"{open_s:.2f} s of {WINDOW_S}")


def expect_whole_steps(rig: Rig, name: str, report: Json, fewest: int, most: int) -> None:
    """Each step of `scenarios replay` is told apart, and has its true time and bytes."""
    loop = main_loop(report)
    steps = loop["loop_steps"]
    holds = loop["launches"] == 2 * steps and fewest <= steps <= most
    figure = f"{steps} with {loop['launches']} launches {' '.join(warning_ids(report))}"
    rig.expect(f"{name}: steps", holds, f"{figure} ({fewest} to {most})")
    kernel = kernel_named(report, "read_sized")
    in_loop = [size for size in kernel["sizes"] if not size["set_up"]]
    rig.expect(f"{name}: the loop's calls are of one size", len(in_loop) == 1)
    # A step that the window's end has cut lies outside the loop, and so has a row of its own.
    calls_us = [round(size["time_ns"] / size["calls"] / 1000) for size in kernel["sizes"]]
    rig.expect(f"{name}: calls take as long", max(calls_us) < 1.5 * min(calls_us), f"{calls_us} us")
    rig.expect_near(f"{name}: reads", per_call(kernel, "hbm", "read_bytes"), 1 << 30, 1)


def record_window(rig: Rig, launcher: "subprocess.Popen[bytes]", name: str) -> None:
    launcher.send_signal(signal.SIGUSR1)
    while launcher.poll() is None and not rig.profile(name).exists():
        time.sleep(0.05)


def repeated(rig: Rig) -> None:
    """Windows close while the program waits for a graph, and it goes on launching that graph."""
    for earlier in rig.folder.glob("replay-*.memroof"):
        earlier.unlink()
    program = rig.program("scenarios")
    run(rig.recorder("replay-marked", [program, "replay-marked"], "-q", "--cuda-profiler-api"))
    for name in "replay-marked", "replay-marked-2", "replay-marked-3":
        expect_whole_steps(rig, name, rig.analyze(rig.profile(name)), 50, 50)

    names = "replay-timed", "replay-timed-2"
    command = rig.recorder(names[0], [program, "replay"], *ON_REQUEST)
    with subprocess.Popen(command, stdout=subprocess.PIPE) as launcher:
        assert launcher.stdout
        launcher.stdout.readline()
        for name in names:
            record_window(rig, launcher, name)
        launcher.terminate()
    for name in names:
        report = rig.analyze(rig.profile(name))
        expect_length(rig, f"{name}: its length", report)
        expect_whole_steps(rig, name, report, 100, 2500)


def attaching(rig: Rig) -> None:
    """CUPTI attaches while threads are launching. Faults there are races, so it takes many runs."""
    command = [rig.program("scenarios"), "crowd", 0.5]

    def is_recorded(number: int) -> bool:
        name, sites = f"crowd-{number}", ["--no-sites"] if number % 4 == 0 else []
        recorder = rig.recorder(name, command, "-q", "--mode", "trace", "--paused", *sites)
        outcome = run(recorder, check=False)
        return outcome.status == 0 and bool(rig.analyze(rig.profile(name))["kernels"])

    runs = 60
    with ThreadPoolExecutor(6) as pool:
        recorded = sum(pool.map(is_recorded, range(runs)))
    rig.expect("busy programs outlive a window's start", recorded == runs, f"{recorded} of {runs}")


def step_us(output: str) -> tuple[float, float]:
    """The median step in the first and the last 0.5 s."""
    steps = [[float(word) for word in line.split()] for line in output.splitlines()]
    return (
        statistics.median(us for at, us in steps if at < steps[0][0] + 0.5),
        statistics.median(us for at, us in steps if at > steps[-1][0] - 0.5),
    )


def paging(rig: Rig) -> None:
    """A program pages all along, in memory from before the first window."""
    names = "page", "page-2", "page-3"
    for name in names:
        rig.profile(name).unlink(missing_ok=True)
    command = rig.recorder(names[0], [rig.program("scenarios"), "page", 10], *ON_REQUEST)
    with subprocess.Popen(command, stdout=subprocess.PIPE) as launcher:
        assert launcher.stdout
        descriptors = Path(f"/proc/{int(launcher.stdout.readline())}/fd")
        for name, pause_s in zip(names, [0, 1, 1]):
            record_window(rig, launcher, name)
            time.sleep(pause_s)
        is_traced = any(each.resolve().name == "nvidia-uvm-tools" for each in descriptors.iterdir())
    rig.expect("paging is not traced after the windows", not is_traced)
    rig.expect("the program that pages has right results", launcher.returncode == 0)
    for name in names:
        report = rig.analyze(rig.profile(name), "--whole-run")
        expect_length(rig, f"{name}: its length", report)
        # A step at either end may be cut.
        truth = kernel_named(report, "increment")["calls"] * (2 << 20)
        for direction in "h2d", "d2h":
            moved = sum(t["bytes"] for t in report["transfers"] if t["direction"] == direction)
            rig.expect_near(f"{name}: bytes paged {direction}", moved, truth, 0, 2 * (2 << 20))

    report = rig.record("capture", [rig.program("scenarios"), "capture"], "-q", "--paused")
    kinds = {transfer["kind"] for transfer in report["transfers"]}
    rig.expect("a window that opens during a capture sees paging", "migration" in kinds)


def cost(rig: Rig) -> None:
    """A program that does nothing but launch, which is the worst case."""
    program = rig.program("scenarios")
    plain = [str(program), "serve", "0.5"]
    paused = rig.recorder("window-cost", plain, "--paused")
    # Its pace differs by a percent or two from run to run, so this takes many pairs.
    pct = overhead_pct(
        lambda on: step_us(run(paused if on else plain).out)[1], 5 * rig.pairs, "us a step"
    )
    rig.expect("overhead before a window", pct < 0.5, f"{pct:+.2f}% (limit 0.5%)")

    window = ["--quiet", "--delay", "1.3", "--duration", "0.4"]
    before, after = step_us(run(rig.recorder("window-cost", [program, "serve", 3], *window)).out)
    pct = 100 * (after / before - 1)
    figure = f"{pct:+.1f}%, {(after - before) / 200:.2f} us a launch (limit 0.5%)"
    rig.expect("overhead after a window", pct < 0.5, figure)


def decoder_cost(rig: Rig) -> None:
    """A server that replays a graph and waits for each token."""
    server: Command = [sys.executable, "-c", DECODER, REPOSITORY / "examples/decode.py"]

    # A GPU may slow as it warms, so the change within a run is set against a plain run's.
    def slowing(recorded: bool) -> float:
        if recorded:
            rig.profile("decoder").unlink(missing_ok=True)
        windowed = rig.recorder("decoder", [*server, rig.profile("decoder")], *ON_REQUEST)
        output = run(windowed if recorded else server).out
        before, after = step_us(output.partition("\n")[2])
        return after / before

    pct = overhead_pct(slowing, rig.pairs, "times its first steps")
    expect_length(rig, "the decoder's window", rig.analyze(rig.profile("decoder")))
    figure = f"{pct:+.2f}% (limit 0.5%)"
    rig.expect("the decoder's overhead after a window", pct < 0.5, figure)


def pytorch_server(rig: Rig) -> None:
    profiles = [rig.profile("server"), rig.profile("server-2")]
    for profile in profiles:
        profile.unlink(missing_ok=True)
    server = [sys.executable, "-c", SERVER, REPOSITORY / "examples/decode.py", *profiles]
    run(rig.recorder("server", server, "--quiet", "--paused", "--duration", "0.8"))
    for profile in profiles:
        report = rig.analyze(profile)
        launches = sum(kernel["calls"] for kernel in report["kernels"])
        figure = f"{launches:,} launches {' '.join(warning_ids(report))}"
        rig.expect(f"PyTorch outlives the window {profile.stem}", launches > 1000, figure)
