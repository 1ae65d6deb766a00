#!/usr/bin/env python3
"""Fails if a file under src/ breaks the layer or vendor rules of docs/internals/architecture.md."""

import re
import sys
from pathlib import Path

# The longest matching folder decides. Every folder may use itself and vocabulary/.
MAY_USE = {
    "vocabulary": "",
    "support": "",
    "spool": "",
    "cupti": "spool",
    "guest": "spool cupti",
    "profile": "support",
    "devices": "support",
    "monitor": "support spool devices",
    "import": "support profile devices spool",
    "import/simulators": "support import model",
    "metrics": "support profile devices",
    "record": "support spool cupti profile devices monitor import metrics",
    "model": "support devices",
    "analysis": "support profile devices metrics model",
    "report": "support profile devices analysis model",
    "report/watch": "support report monitor",
    "report/bench": "support devices report bench",
    "bench": "support devices spool monitor model",
    "cli": "support spool profile devices monitor import metrics record model analysis report "
    "bench",
}

# These learn a vendor's traits and words from data/vendors.toml.
VENDOR_NEUTRAL = ("profile/", "analysis/", "model/", "report/")


def faults_in(file: Path, source: Path) -> list[str]:
    name = file.relative_to(source).as_posix()
    owners = [folder for folder in MAY_USE if name.startswith(f"{folder}/")]
    if not owners:
        return [f"src/{name}: its folder is not a layer"]
    owner = max(owners, key=len)
    allowed = tuple(f"{folder}/" for folder in [owner, "vocabulary", *MAY_USE[owner].split()])
    faults = []
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        included = re.match(r'\s*#\s*include "(.*)"', line)
        if included and (not included[1].startswith(allowed) or ".." in included[1]):
            faults.append(f"src/{name}:{number}: {owner}/ may not include {included[1]}")
        if name.startswith(VENDOR_NEUTRAL) and re.search(r'"(nvidia|amd)"', line):
            faults.append(f"src/{name}:{number}: make this a trait in data/vendors.toml")
    return faults


def main() -> int:
    source = Path(__file__).resolve().parent.parent / "src"
    files = sorted(f for f in source.rglob("*") if f.suffix in {".cpp", ".hpp", ".cu", ".cuh"})
    faults = [fault for file in files for fault in faults_in(file, source)]
    print("\n".join(faults) or f"{len(files)} files respect the layers")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
