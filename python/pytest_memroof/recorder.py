"""Recordings with assertions. A figure that is unknown fails, and says why."""

from __future__ import annotations

import contextlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, NoReturn

import pytest

import memroof


def _fail(message: str) -> NoReturn:
    pytest.fail(message, pytrace=False)


def _known(entry: dict[str, Any], path: str) -> float:
    value: Any = entry
    keys = path.split(".")
    for depth, key in enumerate(keys, 1):
        value = value[key]
        if value is None:
            why = entry["unknown"].get(".".join(keys[:depth]), "the report does not say why")
            _fail(f"{entry.get('name', 'The block')}: {path} is unknown: {why}")
    return float(value)


@dataclass
class Run:
    """In each assertion, `kernel` is a regular expression that narrows it to some kernels."""

    profile: memroof.Recording | Path
    folder: Path  # of the test's file
    updates_baselines: bool = False

    def report(self, **options: Any) -> memroof.Report:
        return memroof.analyze(self.profile, **options)

    def assert_bytes(self, *, at_most: float, kernel: str | None = None) -> None:
        """The HBM bytes that the block's kernels read and wrote, in all."""
        moved = 0.0
        for device in self.report(kernel=kernel, whole_run=True)["devices"]:
            moved += _known(device, "hbm_in_kernels.bytes") if device["launches"] else 0
        if moved > at_most:
            _fail(f"HBM moved {moved:,.0f} bytes, and the limit is {at_most:,.0f}.")

    def assert_share_of_peak(self, *, at_least_pct: float, kernel: str | None = None) -> None:
        """The share of the HBM peak that the report opens on."""
        verdict = self.report(kernel=kernel)["verdict"]
        if _known(verdict, "hbm.pct_of_peak") < at_least_pct:
            _fail(f"{verdict['text']}. It should be at least {at_least_pct:g}%.")

    def assert_waste(
        self, *, at_most_pct: float, kernel: str | None = None, needs: str | Path | None = None
    ) -> None:
        """For each kernel, the share of its HBM bytes that need not have moved."""
        report = self.report(kernel=kernel, needs=needs and self.folder / needs)
        for each in report["kernels"]:
            if (pct := _known(each, "efficiency.traffic_reduction_pct")) > at_most_pct:
                _fail(f"{each['name']} wastes {pct:.1f}% of its bytes, over {at_most_pct:g}%.")

    def assert_no_regression(
        self,
        baseline: str | Path,
        *,
        slower_pct: float | None = None,
        more_traffic_pct: float | None = None,
        **options: Any,
    ) -> None:
        """The gates of `memroof diff` against a stored profile, beside the test's file."""
        if slower_pct is None and more_traffic_pct is None:
            raise TypeError("Give slower_pct, more_traffic_pct or both.")
        stored = self.folder / baseline
        if self.updates_baselines:
            stored.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.profile, stored)
            return
        if not stored.exists():
            _fail(f"There is no baseline {stored}. Store one with 'pytest --memroof-update'.")
        gates = {"fail_if_slower": slower_pct, "fail_if_more_traffic": more_traffic_pct}
        for gate in memroof.diff(stored, self.profile, **gates, **options)["gates"]:
            if gate["status"] != "passed":
                _fail("\n".join([gate["text"], *gate["details"]]))


@dataclass
class Recorder:
    folder: Path
    updates_baselines: bool

    @contextlib.contextmanager
    def record(self, *arguments: Any, **options: Any) -> Iterator[Run]:
        """Takes what `memroof.record` does."""
        with memroof.record(*arguments, **options) as recording:
            yield Run(recording, self.folder, self.updates_baselines)
