#!/usr/bin/env python3
"""Runs the fuzz targets in turn, one at a time, until each has had its CPU time.

    cmake --preset fuzz && cmake --build build-fuzz --target memroof_fuzz
    tests/fuzz/run.py

The work folder keeps a ledger, and each target's corpus, findings and last log, so a run that is
stopped resumes. Small files of MEMROOF_CORPUS join the seeds. The exit status is 1 while there is
a finding. To see one again:

    MEMROOF_FUZZ_TARGET=TARGET build-fuzz/tests/memroof_fuzz FINDING

Once it is mended, move it to tests/fuzz/findings/TARGET/, where the tests replay it.
"""

import argparse
import gzip
import math
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
LONGEST_INPUT_BYTES = 16384
CORPUS_PATTERNS = {
    "exchange": "h200/*/*.csv*",
    "nsight_tables": "nvidia-public/n*.csv",
    "amd_tables": "amd/*/*.csv*",
    "codexl": "codexl/*/*",
    "simulators": "simulators/*/*",
}


@dataclass
class Account:
    cpu_s: float = 0
    inputs: int = 0
    edges: int = 0


def read_ledger(work: Path) -> dict[str, Account]:
    ledger = work / "ledger"
    rows = [line.split() for line in ledger.read_text().splitlines()[1:]] if ledger.exists() else []
    return {row[0]: Account(float(row[1]), int(row[2]), int(row[3])) for row in rows}


def findings_of(work: Path, target: str) -> list[Path]:
    return list((work / target).glob("findings/*"))


def write_ledger(work: Path, accounts: dict[str, Account]) -> None:
    row = "{:20} {:>8} {:>10} {:>7} {:>8}\n"
    text = row.format("target", "cpu_s", "inputs", "edges", "findings")
    for name, each in accounts.items():
        findings = len(findings_of(work, name))
        text += row.format(name, f"{each.cpu_s:.1f}", each.inputs, each.edges, findings)
    (work / "ledger.new").write_text(text)
    (work / "ledger.new").replace(work / "ledger")


def add_vendor_seeds(target: str, corpus: Path) -> None:
    """Takes the first whole lines of the smallest files."""
    if "MEMROOF_CORPUS" not in os.environ or target not in CORPUS_PATTERNS:
        return
    files = Path(os.environ["MEMROOF_CORPUS"]).glob(CORPUS_PATTERNS[target])
    for number, file in enumerate(sorted(files, key=lambda f: (f.stat().st_size, f))[:40]):
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        lines = data[:LONGEST_INPUT_BYTES // 4].rpartition(b"\n")[0]
        title = f"==> {file.name.removesuffix('.gz')} <==\n".encode()
        (corpus / f"vendor-{number}").write_bytes(title + lines + b"\n")


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_slice(program: Path, folder: Path, wall_s: int, account: Account) -> None:
    for part in ("corpus", "findings"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    add_vendor_seeds(folder.name, folder / "corpus")
    before_s = children_cpu_s()
    with tempfile.TemporaryDirectory() as scratch, (folder / "log").open("w") as log:
        # A copy, so that the program can be rebuilt meanwhile.
        command = [shutil.copy(program, folder.parent / "running"), str(folder / "corpus"),
                   f"-artifact_prefix={folder}/findings/", f"-dict={HERE}/words.dict",
                   f"-max_total_time={wall_s}", f"-max_len={LONGEST_INPUT_BYTES}", "-timeout=300",
                   "-report_slow_units=300", "-rss_limit_mb=6000", "-print_final_stats=1"]
        settings = {"MEMROOF_FUZZ_TARGET": folder.name, "MEMROOF_FUZZ_FOLDER": str(folder),
                    "TMPDIR": scratch, "XDG_CONFIG_HOME": scratch}
        subprocess.run(command, env=os.environ | settings, stdout=log, stderr=log, check=False)
    text = (folder / "log").read_text(errors="replace")
    account.cpu_s += children_cpu_s() - before_s
    account.inputs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", text)))
    account.edges = max(map(int, re.findall(r" cov: (\d+)", text)), default=account.edges)


def main() -> int:
    build = HERE.parents[1] / "build-fuzz"
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", help="the default is all")
    parser.add_argument("--program", type=Path, default=build / "tests/memroof_fuzz")
    parser.add_argument("--work", type=Path, default=build / "work")
    parser.add_argument("--cpu-seconds", type=int, default=600, help="for each target (600)")
    parser.add_argument("--slice-seconds", type=int, default=120, help="of one turn (120)")
    options = parser.parse_args()
    # An exception, unlike the default action, also ends the fuzzer that is running.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))

    known = subprocess.check_output([options.program.resolve()], text=True).split()
    if not set(options.targets) <= set(known):
        parser.error(f"the targets are {', '.join(known)}")
    targets = options.targets or known
    options.work.mkdir(parents=True, exist_ok=True)
    accounts = {name: Account() for name in known} | read_ledger(options.work)
    while True:
        write_ledger(options.work, accounts)
        neediest = min(targets, key=lambda name: accounts[name].cpu_s)
        missing_s = options.cpu_seconds - accounts[neediest].cpu_s
        if missing_s <= 0:
            break
        # A little more, since libFuzzer counts wall time.
        wall_s = min(options.slice_seconds, math.ceil(1.03 * missing_s))
        run_slice(options.program, options.work.resolve() / neediest, wall_s, accounts[neediest])
    print((options.work / "ledger").read_text(), end="")
    return int(any(findings_of(options.work, name) for name in targets))


if __name__ == "__main__":
    sys.exit(main())
