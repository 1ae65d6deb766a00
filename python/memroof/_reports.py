"""The reports of `analyze` and `diff`."""

from __future__ import annotations

import html
import json
import os
from typing import Any, Sequence, Union

from ._program import arguments_for, output_of

PathLike = Union[str, "os.PathLike[str]"]


class Report(dict[str, Any]):
    """The JSON's data. It prints as the text report, and a notebook draws it as the HTML page."""

    def __init__(self, command: str, inputs: Sequence[PathLike], options: dict[str, Any]) -> None:
        self._command = [command, *arguments_for(options)]
        self._inputs = [os.path.abspath(each) for each in inputs]
        super().__init__(json.loads(self._render("json")))

    def _render(self, form: str) -> str:
        return output_of([*self._command, "--format", form, *self._inputs])

    def __str__(self) -> str:
        return self._render("text")

    def to_html(self) -> str:
        """The whole page, which needs nothing else."""
        return self._render("html")

    def to_pandas(self, table: str = "kernels") -> Any:
        """One of its lists as a DataFrame, with columns such as `traffic.hbm.bytes`."""
        import pandas

        tables = [name for name, value in self.items() if isinstance(value, list)]
        if table not in tables:
            raise KeyError(f"There is no table '{table}'. The tables are {', '.join(tables)}.")
        # The reasons for missing figures would be a column each.
        rows = [{key: row[key] for key in row if key != "unknown"} for row in self[table]]
        return pandas.json_normalize(rows)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return (
            f'<iframe srcdoc="{html.escape(self.to_html())}" title="memroof report" '
            'sandbox="allow-scripts allow-downloads" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )


def analyze(*inputs: PathLike, **options: Any) -> Report:
    """Runs `memroof analyze`. Options have the command's names: `by="module", whole_run=True`."""
    return Report("analyze", inputs, options)


def diff(before: PathLike, after: PathLike, **options: Any) -> Report:
    """Runs `memroof diff`. A gate, such as `fail_if_slower=5`, gives its outcome in `gates`."""
    return Report("diff", [before, after], options)
