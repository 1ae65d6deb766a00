"""Finds and runs the memroof program."""

from __future__ import annotations

import functools
import importlib.metadata
import os
import subprocess
from pathlib import Path
from typing import Any, Mapping, Sequence


class Error(Exception):
    """What the memroof program refused, in its own words."""


@functools.lru_cache(maxsize=None)
def program() -> Path:
    if chosen := os.environ.get("MEMROOF_PROGRAM"):
        return Path(chosen).resolve()
    # The first is where `pip install --target` puts it, whose list of files is wrong.
    places = [Path(__file__).parent.parent / "bin/memroof"]
    for distribution in importlib.metadata.distributions(name="memroof"):
        files = distribution.files or []
        places += [Path(file.locate()) for file in files if file.match("bin/memroof")]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise Error("The memroof program is not installed. Install the wheel, or set MEMROOF_PROGRAM.")


def module(name: str) -> Path:
    return program().parent.parent / f"lib/memroof/libmemroof_{name}.so"


def arguments_for(options: Mapping[str, Any]) -> list[str]:
    """`whole_run=True` is --whole-run, `from_="2s"` is --from=2s, and a list repeats its option."""
    arguments = []
    for name, given in options.items():
        option = "--" + name.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is True:
                arguments.append(option)
            elif value is not None and value is not False:
                arguments.append(f"{option}={value}")
    return arguments


def message_in(standard_error: str) -> str:
    lines = [line.removeprefix("memroof: ") for line in standard_error.splitlines()]
    return "\n".join(lines) or "The memroof program ended without a word."


def output_of(arguments: Sequence[str | Path]) -> str:
    done = subprocess.run(
        [program(), *arguments], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    # A gate that fails or cannot tell still gives its report.
    if not done.stdout or done.returncode < 0:
        raise Error(message_in(done.stderr))
    return done.stdout
