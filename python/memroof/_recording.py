"""Records a block of this process. The memroof program samples beside it, and saves the profile."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

from . import _tracers
from ._program import Error, arguments_for, message_in, program
from ._reports import PathLike, Report, analyze

_one_at_a_time = threading.Lock()

_tracers.offer_opencl_layer()


class NoGpuWork(Error):
    """The block launched no kernel and made no copy that memroof could see."""


@functools.lru_cache(maxsize=None)
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="memroof-")


class Recording:
    """What `record` returns. Once its block has ended, it has the profile and its report."""

    def __init__(self, path: PathLike | None, options: dict[str, Any]) -> None:
        self._wanted_path = None if path is None else os.path.abspath(path)
        self._options = options
        self._launcher: subprocess.Popen[bytes] | None = None
        self._outcome: Path | Error = Error("The recording has no profile until its block ends.")

    @property
    def path(self) -> Path:
        """The profile. One that was given no name is removed when Python exits."""
        if isinstance(self._outcome, Error):
            raise self._outcome
        return self._outcome

    def __fspath__(self) -> str:
        return str(self.path)

    @functools.cached_property
    def report(self) -> Report:
        return analyze(self.path)

    def __enter__(self) -> Recording:
        if _tracers.is_under_launcher():
            raise Error("This process is under 'memroof record' already. Use one of the two.")
        if self._launcher is not None:
            raise Error("A recording serves one block. Call memroof.record() again.")
        if not _one_at_a_time.acquire(blocking=False):
            raise Error("Another recording is open in this process. End it before the next starts.")
        try:
            self._start()
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        try:
            _tracers.wait_for_cuda()
        finally:
            self._stop()
        if raised is None and isinstance(self._outcome, NoGpuWork):
            warnings.warn(str(self._outcome), RuntimeWarning, stacklevel=2)
        elif raised is None and isinstance(self._outcome, Error):
            raise self._outcome

    def _start(self) -> None:
        _tracers.wait_for_cuda()
        _tracers.CONTROL_FOLDER.mkdir(mode=0o700)
        path = self._wanted_path or tempfile.mkdtemp(dir=_scratch_folder().name) + "/block.memroof"
        places = {"output": path.replace("%", "%%"), "control_folder": _tracers.CONTROL_FOLDER}
        options = arguments_for({**self._options, **places})
        words = [str(program()), "record", *options, "--", sys.executable, *sys.argv]
        # In a session of its own, it outlasts Ctrl-C and saves what was recorded.
        pipe = subprocess.PIPE
        self._launcher = subprocess.Popen(
            words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        assert self._launcher.stdout and self._launcher.stderr
        cupti = self._launcher.stdout.readline()
        if not cupti:
            raise Error(message_in(os.fsdecode(self._launcher.stderr.read())))
        _tracers.start_tracing(cupti.rstrip(b"\n"))

    def _stop(self) -> None:
        try:
            if self._launcher is not None:
                self._outcome = _outcome_of(self._launcher)
        finally:
            shutil.rmtree(_tracers.CONTROL_FOLDER, ignore_errors=True)
            _one_at_a_time.release()


def _outcome_of(launcher: subprocess.Popen[bytes]) -> Path | Error:
    # A line, since a forked child may hold the pipe open.
    saved, said = map(os.fsdecode, launcher.communicate(b"\n"))
    if launcher.returncode != 0:
        return Error(message_in(said))
    if saved:
        return Path(saved.removesuffix("\n"))
    return NoGpuWork(
        "The block did no GPU work that memroof could see. For OpenCL, import memroof before its "
        "first call, and finish the queues inside the block. On AMD GPUs, use 'memroof record'."
        + (f"\n{message_in(said)}" if said else "")
    )


def record(
    path: PathLike | None = None,
    *,
    force: bool = False,
    mode: str | None = None,
    levels: str | None = None,
    counters: str | None = None,
    interval: str | None = None,
) -> Recording:
    """Records the GPU work of a `with` block. The options are those of `memroof record`."""
    options = dict(force=force, mode=mode, levels=levels, counters=counters, interval=interval)
    return Recording(path, options)
