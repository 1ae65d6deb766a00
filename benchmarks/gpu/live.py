"""`watch`, and `record` without PM sampling, against traffic that is known from arithmetic."""

import datetime
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from rig import DECODE_STEP_BYTES, Command, Json, Rig, decode, ms_per_step, run, warning_ids

NOBODY = ["setpriv", "--reuid", "65534", "--regid", "65534", "--clear-groups"]

# Prints when its copies began and ended, and their bytes a second.
COPY_TO_GPU = """
import time, torch
host = torch.ones(1 << 28, dtype=torch.uint8).pin_memory()
device = host.cuda()
start = time.time()
for _ in range(200):
    device.copy_(host)
print(start, time.time(), 200 * host.nbytes / (time.time() - start))
"""

# Keeps the GPU busy, with no memory traffic, until it is ended.
SPIN = """
import torch
while True:
    torch.cuda._sleep(10**7)
    torch.cuda.synchronize()
    print(flush=True)
"""

Line = dict[str, str]


@contextmanager
def watching(rig: Rig, counters: str) -> Iterator[list[Line]]:
    """Fills the list, on leaving, with the lines that `watch` printed meanwhile."""
    lines: list[Line] = []
    command = [str(rig.memroof), *f"watch --gpu 0 --interval 250ms --counters {counters}".split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        assert watch.stdout is not None
        try:
            watch.stdout.readline()
            yield lines
        finally:
            watch.send_signal(signal.SIGTERM)
            text = watch.stdout.read()
            (rig.folder / f"watch-{counters}-{time.time():.0f}.log").write_text(text)
    lines += [dict(field.split("=") for field in line.split()) for line in text.splitlines()]


def median_between(lines: list[Line], key: str, start: float, end: float) -> float:
    def time_of(line: Line) -> float:
        return datetime.datetime.strptime(line["time"], "%Y-%m-%dT%H:%M:%S.%f%z").timestamp()

    return statistics.median(float(line[key]) for line in lines if start < time_of(line) < end)


def run_decode(command: Command) -> tuple[float, float]:
    """The bytes a second that decode.py's own timing implies, and when its steps ended."""
    words = ["env", "PYTHONUNBUFFERED=1", *map(str, command)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as program:
        assert program.stdout is not None
        return DECODE_STEP_BYTES / ms_per_step(program.stdout.readline()) * 1e3, time.time()


def expect_share(rig: Rig, what: str, pct: float, truth: float) -> None:
    rig.expect(what, abs(pct - truth) <= 3, f"{pct:.1f}% against {truth:.1f}% (limit 3 points)")


def expect_step_share(rig: Rig, what: str, report: Json, known_rate: float) -> None:
    step = report["steps"][0]["hbm"]
    truth = 100 * known_rate / report["devices"][0]["hbm_peak_bytes_per_s"]
    expect_share(rig, what, step["pct_of_peak"], truth)
    invented = step["read_bytes"] or any(k["traffic"]["hbm"] for k in report["kernels"])
    rig.expect(f"{what} has no reads or kernel figures", not invented)


def decode_share(rig: Rig) -> None:
    """Both of `watch`'s sources. Its PM sampling keeps the counters, so `record` falls back."""
    with watching(rig, "gpm") as from_gpm:
        rate, end = run_decode(rig.recorder("gpm", decode(1000, "graph"), "-q", "--counters=gpm"))
    report = rig.analyze(rig.profile("gpm"))
    peak = report["devices"][0]["hbm_peak_bytes_per_s"]
    seen = median_between(from_gpm, "hbm_pct_of_peak", end - 0.9, end)
    expect_share(rig, "watch from GPM", seen, 100 * rate / peak)
    expect_step_share(rig, "record --counters gpm", report, rate)

    with watching(rig, "pm") as from_pm:
        rate, end = run_decode(rig.recorder("fallback", decode(1000, "graph"), "-q"))
    seen = median_between(from_pm, "hbm_pct_of_peak", end - 0.9, end)
    expect_share(rig, "watch from PM sampling", seen, 100 * rate / peak)
    report = rig.analyze(rig.profile("fallback"))
    print("     ", *warning_ids(report))
    expect_step_share(rig, "record with busy counters", report, rate)


def host_link(rig: Rig) -> None:
    for counters in ("gpm", "pm"):
        with watching(rig, counters) as lines:
            start, end, rate = map(float, run([sys.executable, "-c", COPY_TO_GPU]).out.split())
        seen = median_between(lines, "pcie_in_gb_per_s", start + 0.4, end)
        rig.expect_near(f"PCIe in from {counters}", seen * 1e9, rate, 15)


def process_shares(rig: Rig) -> None:
    with subprocess.Popen([sys.executable, "-c", SPIN], stdout=subprocess.PIPE) as spinner:
        try:
            assert spinner.stdout is not None
            spinner.stdout.readline()
            with watching(rig, "gpm") as lines:
                run([rig.program("scenarios"), "steady", 1.8])
        finally:
            spinner.kill()
    shares = lines[-3]["estimated_share_pct"]
    unknown = all(share.endswith(":unknown") for share in shares.split(","))
    rig.expect("a streaming process beside a spinning one has no share", unknown, shares)


def unprivileged(rig: Rig) -> None:
    """What the user `nobody` gets. Needs root, and a memroof that anyone may run."""
    params = Path("/proc/driver/nvidia/params").read_text().splitlines()
    print("     ", *(line for line in params if "ProfilingAdminOnly" in line))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        program = shutil.copy(rig.program("scenarios"), folder)
        nobody = [*NOBODY, "env", f"HOME={folder}", rig.memroof]
        for counters in ("gpm", "pm"):
            line = run([*nobody, "watch", "--count=1", "--interval=0.2", "--counters", counters])
            rig.expect(f"nobody watches with {counters}", "hbm_pct" in line.out, line.err.strip())
        for counters in ("auto", "gpm"):
            profile = folder / f"{counters}.memroof"
            options = ["-qo", profile, "--counters", counters]
            run([*nobody, "record", *options, "--", program, "steady", 0.7])
            report = rig.analyze(profile)
            shutil.copy(profile, rig.profile(f"nobody-{counters}"))
            kernel = report["kernels"][0]
            print(f"      {counters}: kernels have traffic: {bool(kernel['traffic']['hbm'])}")
            moved = report["devices"][0]["hbm"]["bytes"]
            rig.expect_near(f"nobody records with {counters}", moved, kernel["calls"] << 30, 3)
