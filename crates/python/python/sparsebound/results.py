"""Results, tables and plots. Each prints as text, and displays in a notebook."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

from . import _native

if TYPE_CHECKING:
    import pandas
    import polars

__all__ = ["Plot", "Result", "Table"]

Path: TypeAlias = str | os.PathLike[str]

# A longer table is shown by its two ends.
_MOST_ROWS_SHOWN = 120


class Table(list[dict[str, Any]]):
    """A list of rows, each a dict. A column is also found by its name.

    A figure with parts takes a column for each: ``risk`` and ``risk_se``.

    >>> table = Table([{"rule": "bh", "risk": {"mean": 2.5, "se": 0.125}}])
    >>> table
    rule  risk  risk_se
    bh     2.5    0.125
    >>> table["risk"]
    [2.5]
    """

    def __init__(self, rows: Iterable[dict[str, Any]] = (), columns: Iterable[str] = ()) -> None:
        flat = [dict(_flattened(row)) for row in rows]
        self.columns = list(dict.fromkeys([*columns, *(name for row in flat for name in row)]))
        super().__init__({name: row.get(name) for name in self.columns} for row in flat)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return Table(super().__getitem__(key), self.columns)
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key not in self.columns:
            raise KeyError(key)
        return [row[key] for row in self]

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns by name."""
        return {name: self[name] for name in self.columns}

    def to_pandas(self) -> "pandas.DataFrame":
        """Return the table as a pandas data frame."""
        import pandas

        return pandas.DataFrame(self.to_dict())

    def to_polars(self) -> "polars.DataFrame":
        """Return the table as a Polars data frame."""
        import polars

        return polars.DataFrame(self.to_dict(), strict=False)

    def _draw(self) -> tuple[str, str]:
        rows, half = list(self), _MOST_ROWS_SHOWN // 2
        if len(rows) > _MOST_ROWS_SHOWN:
            rows[half:-half] = [dict.fromkeys(self.columns, "...")]
        names = [
            name for name in self.columns if not rows or any(r[name] is not None for r in self)
        ]
        return _native.draw_table(names, [[_cell(row[name]) for name in names] for row in rows])

    def __repr__(self) -> str:
        return self._draw()[0].rstrip()

    def _repr_html_(self) -> str:
        return self._draw()[1]


def _cell(value: object) -> object:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


def _flattened(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        name = (
            prefix if prefix and key in ("mean", "value") else f"{prefix}_{key}" if prefix else key
        )
        if key == "parameters":
            # The `s` that a rule is told need not be the setting's.
            yield from ((f"assumed_{k}" if k in row else k, v) for k, v in value.items())
        elif isinstance(value, dict):
            yield from _flattened(value, name)
        else:
            yield name, value


class Plot:
    """A plot, as the text of an SVG file."""

    def __init__(self, svg: str) -> None:
        self.svg = svg

    def save(self, path: Path) -> None:
        """Write the SVG file, whole or not at all."""
        _native.write_file(path, self.svg, "SVG")

    def _repr_svg_(self) -> str:
        return self.svg


class Result:
    """The outcome of a job. Its attributes are the fields of the command's JSON.

    It prints as the command does, and in a notebook displays as the command's report.
    """

    # The field that `table` shows.
    _rows: ClassVar[str]

    def __init__(self, output: "_native.Output | _Stored") -> None:
        self._output = output

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with ``--json``, less its timings."""
        return self._output.fields()

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return self.to_dict()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._fields[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._fields})

    @property
    def notes(self) -> list[str]:
        """Whatever was dropped, estimated or left undone, in sentences."""
        return self._output.notes()

    def table(self) -> Table:
        """Return the main table."""
        return Table(self._fields[self._rows])

    def to_pandas(self) -> "pandas.DataFrame":
        """Return the main table as a pandas data frame."""
        return self.table().to_pandas()

    def to_polars(self) -> "polars.DataFrame":
        """Return the main table as a Polars data frame."""
        return self.table().to_polars()

    def plots(self) -> list[Plot]:
        """Return every plot that the result has."""
        return [Plot(svg) for svg in self._output.svgs()]

    def plot(self) -> Plot:
        """Return the first of `plots`."""
        plots = self.plots()
        if not plots:
            raise ValueError("this result has nothing to plot")
        return plots[0]

    def save_report(self, path: Path) -> None:
        """Write the tables and plots as one HTML file, whole or not at all."""
        _native.write_file(path, self._output.html()[0], "HTML")

    def __repr__(self) -> str:
        return "\n".join([self._output.text().rstrip(), *(f"note: {n}" for n in self.notes)])

    def _repr_html_(self) -> str:
        return f"<div>\n{self._output.html()[1]}</div>"

    # Pickled as plain values, which any later release can open.
    def __getstate__(self) -> dict[str, Any]:
        output = self._output
        state = {name: value for name, value in vars(self).items() if name != "_fields"}
        return {**state, "_output": (output.fields(), output.text(), output.html(), output.svgs())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _output=_Stored(*state["_output"]))


class _Stored:
    """What a native result had to show when it was pickled."""

    def __init__(
        self, fields: dict[str, Any], text: str, html: tuple[str, str], svgs: list[str]
    ) -> None:
        self.fields: Callable[[], dict[str, Any]] = lambda: copy.deepcopy(fields)
        self.notes: Callable[[], list[str]] = lambda: list(fields["notes"])
        self.text: Callable[[], str] = lambda: text
        self.html: Callable[[], tuple[str, str]] = lambda: html
        self.svgs: Callable[[], list[str]] = lambda: svgs
