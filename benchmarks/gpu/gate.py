"""Whether `memroof diff` passes unchanged runs and fails planted regressions."""

import sys
from pathlib import Path

from answers import PROGRAMS
from rig import Rig, ms_per_step, run

PLANTS = ["block", "rows", "copy", "wait"]
PAIRS = 10


def record(rig: Rig, name: str, plant: str) -> tuple[Path, float]:
    program = [sys.executable, PROGRAMS / "blocks.py", plant]
    return rig.profile(name), ms_per_step(run(rig.recorder(name, program, "--quiet")).out)


def gate(rig: Rig) -> None:
    before, before_ms = record(rig, "gate-0", "none")
    for pair in range(1, PAIRS + 1):
        plant = PLANTS[pair % len(PLANTS)]
        runs = {0: record(rig, f"gate-{pair}", "none"), 1: record(rig, f"{plant}-{pair}", plant)}
        for status, (after, after_ms) in runs.items():
            verdict = run([rig.memroof, "diff", before, after, "--fail-if-slower", 5], check=False)
            figure = f"status {verdict.status} at {100 * (after_ms / before_ms - 1):+.1f}%"
            what = f"planted {plant} fails" if status else "an unchanged run passes"
            rig.expect(what, verdict.status == status, figure)
        before, before_ms = runs[0]
