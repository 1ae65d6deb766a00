#!/usr/bin/env python3
"""Fails if a file under src/ includes a layer that docs/architecture.md does not allow it."""

import re
import sys
from pathlib import Path

ALL_BUT_COMMANDS = (
    "profile spool devices monitor collect import metrics model analysis report bench"
)

# The longest matching folder decides. Every folder may use itself.
MAY_USE = {
    "support": "",
    "spool": "",
    "profile": "support",
    "devices": "support",
    "monitor": "support spool devices",
    "collect": "support spool devices monitor",
    "collect/cupti": "spool",
    "collect/injected": "spool collect/cupti",
    "collect/opencl_layer": "spool collect/injected",
    "import": "support profile devices spool",
    "import/simulators": "support import model",
    "metrics": "support profile devices",
    "model": "support devices",
    "analysis": "support profile devices metrics model",
    "report": "support profile devices analysis model",
    "report/watch": "support report monitor",
    "report/bench": "support devices report bench",
    "bench": "support devices spool",
    "commands": f"support {ALL_BUT_COMMANDS}",
}


def faults_in(file: Path, source: Path) -> list[str]:
    name = file.relative_to(source).as_posix()
    owners = [folder for folder in MAY_USE if name.startswith(f"{folder}/")]
    if not owners:
        return [f"src/{name}: its folder is not a layer"]
    owner = max(owners, key=len)
    allowed = tuple(f"{folder}/" for folder in [owner, *MAY_USE[owner].split()])
    return [
        f"src/{name}:{number}: {owner}/ may not include {match[1]}"
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        if (match := re.match(r'\s*#\s*include "(.*)"', line))
        and (not match[1].startswith(allowed) or ".." in match[1])
    ]


def main() -> int:
    source = Path(__file__).resolve().parent.parent / "src"
    files = sorted(f for f in source.rglob("*") if f.suffix in {".cpp", ".hpp", ".cu", ".cuh"})
    faults = [fault for file in files for fault in faults_in(file, source)]
    print("\n".join(faults) or f"{len(files)} files respect the layers")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
