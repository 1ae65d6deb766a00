"""The cell magic %%memroof."""

from __future__ import annotations

from typing import Any

from ._recording import record
from ._reports import Report


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext memroof`."""

    def memroof(line: str, cell: str) -> Report:
        """Records the cell and shows its report. `%%memroof FILE` keeps the profile there."""
        path = line.strip() or None
        with record(path, force=path is not None) as run:
            # As one cell within another, its error would be shown twice.
            shell.ex(shell.transform_cell(cell))
        return run.report

    shell.register_magic_function(memroof, "cell")
