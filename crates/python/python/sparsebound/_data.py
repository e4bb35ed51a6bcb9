"""Arrays and data frames, in the forms that the native half reads.

pandas, Polars and SciPy are never imported: whoever passes one of their objects has done that.
"""

import sys
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._native import Block

Floats: TypeAlias = NDArray[np.float64]
# A column as numbers; and if they are codes, whether it is categorical, and its labels.
Coded: TypeAlias = tuple[NDArray[Any], tuple[bool, list[str]] | None]

REAL_KINDS = "fiub"
# Cells converted at a time: few enough to stay in the cache, and to let Ctrl-C in between.
TILE = 1 << 16


class Columns(NamedTuple):
    """A table for the native half, which can use it once."""

    names: Sequence[str] | None
    values: Floats | Block
    labels: list[tuple[int, bool, list[str]]]
    places: Sequence[int] | None = None


def is_from(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_frame(table: object) -> bool:
    return is_from(table, "pandas", "DataFrame") or is_from(table, "polars", "DataFrame")


def is_sparse(table: object) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(table)


def as_table(table: Any) -> Any:
    """A frame, a sparse matrix or an array, which may be masked."""
    if is_from(table, "polars", "LazyFrame"):
        raise TypeError("a LazyFrame has no values yet: pass its collect()")
    is_ready = is_frame(table) or is_sparse(table) or is_from(table, "numpy.ma", "MaskedArray")
    return table if is_ready else np.asarray(table)


def floats(values: Any, name: str) -> Floats:
    """Aligned doubles in C order, copied only if they are not so. Missing values become NaN."""
    mask = None
    if type(values) is not np.ndarray:
        if is_from(values, "numpy.ma", "MaskedArray"):
            mask = np.ma.getmask(values) if np.ma.is_masked(values) else None
        elif hasattr(values, "to_numpy") and _is_nullable(getattr(values, "dtype", None)):
            values = values.to_numpy(dtype=np.float64, na_value=np.nan)
        values = np.asarray(values)
    if values.dtype.kind == "O":
        values = _numbers(values.ravel(), name).reshape(values.shape)
    elif values.dtype.kind not in REAL_KINDS:
        raise TypeError(f"{name} must hold real numbers, but its type is {values.dtype}")
    flags = values.flags
    if mask is None and values.dtype == np.float64 and flags.c_contiguous and flags.aligned:
        return values  # type: ignore[no-any-return]
    if values.ndim != 1 or values.size <= TILE:
        copy: Floats = values.astype(np.float64, order="C")
    else:
        copy = np.empty(values.size)
        for start in range(0, values.size, 16 * TILE):
            copy[start : start + 16 * TILE] = values[start : start + 16 * TILE]
    if mask is not None:
        np.putmask(copy, mask, np.nan)
    return copy


def vector(values: Any, name: str) -> Floats:
    array = floats(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must be a 1d array, but its shape is {array.shape}")
    return array


def columns(
    table: Any,
    names: Sequence[str] | None,
    places: Sequence[int] | None = None,
    ignored: Collection[str] = (),
) -> Columns:
    """The columns at `places`, or all, of what `as_table` gave, under `names`.

    Those `ignored` may hold anything.
    """
    is_whole = False
    if is_frame(table):
        # Each piece taken from a frame costs microseconds a column, which short columns cannot
        # repay. But if the library must then copy the whole array, the data are held twice more.
        rows, cells = table.shape[0], table.shape[0] * table.shape[1]
        is_short = places is None and 8 * rows <= TILE
        is_whole = cells <= TILE or (is_short and cells <= 256 * TILE)
        table = _array_behind(table, may_copy=is_whole or (is_short and not ignored))
    if type(table) is np.ndarray and table.dtype.kind in REAL_KINDS:
        if table.dtype == np.float64 and table.flags.f_contiguous and table.flags.aligned:
            return Columns(names, table, [], places)
        if table.size <= TILE:
            return Columns(names, table.astype(np.float64, order="F"), [], places)

    wanted = range(table.shape[1]) if places is None else places
    block, labels = Block(table.shape[0], len(wanted)), []
    source = _source(table)
    numeric = []
    for column, place in enumerate(wanted):
        if source.is_numeric(place):
            numeric.append(column)
        elif (name := names[column] if names else f"x{column}") not in ignored:
            values, coding = source.column(place, f"column {name}")
            for start in range(0, len(values), TILE):
                block.put(start, [column], floats(values[start : start + TILE], name)[:, None])
            labels += [(column, *coding)] if coding else []
    if is_whole and places is None and numeric and isinstance(source, _Pandas):
        source = _Array(source.numbers())
    for span, group in _tiles(table.shape[0], numeric, source.is_by_rows):
        tile = source.tile(span, [wanted[column] for column in group])
        is_ready = type(tile) is np.ndarray and tile.dtype == np.float64 and tile.flags.aligned
        block.put(span.start, group, tile if is_ready else floats(tile.T, "X").T)
    return Columns(names, block, labels)


def _tiles(rows: int, group: list[int], is_by_rows: bool) -> Iterator[tuple[slice, list[int]]]:
    width = max(1, min(len(group), 256) if is_by_rows else TILE // max(rows, 1))
    height = TILE // width
    for first in range(0, len(group), width):
        for start in range(0, rows, height):
            yield slice(start, start + height), group[first : first + width]


def _as_run(places: list[int]) -> slice | list[int]:
    """The places as a slice if they are consecutive, since that takes a view and not a copy."""
    run = range(places[0], places[0] + len(places))
    return slice(run.start, run.stop) if places == list(run) else places


def _array_behind(frame: Any, *, may_copy: bool) -> Any:
    """All of a numeric frame as an array, if it holds one or `may_copy`; else the frame."""
    if polars := is_from(frame, "polars", "DataFrame") and sys.modules["polars"]:
        is_plain = set(frame.dtypes) - {polars.Int64} == {polars.Float64}
        return frame.to_numpy(order="fortran") if may_copy and is_plain else frame
    kinds = set(frame.dtypes.tolist())
    if not all(kind.kind in REAL_KINDS for kind in kinds):
        return frame
    # Its first columns nearly always show that it is not one array, at far less cost.
    may_be_one = len(kinds) == 1 and isinstance(kinds.pop(), np.dtype) and frame.size > TILE
    if may_be_one and _is_one_array(frame.iloc[:, :16]) and _is_one_array(frame):
        return frame.to_numpy()
    return frame.to_numpy(dtype=np.float64, na_value=np.nan) if may_copy else frame


def _is_one_array(frame: Any) -> bool:
    top = frame.iloc[:1]
    return np.may_share_memory(top.to_numpy(), top.iloc[:, 0].to_numpy())


class _Array:
    """How to read a table: its numeric columns a tile at a time, and the others one by one."""

    def __init__(self, table: Any) -> None:
        self.table = table
        strides = getattr(table, "strides", (0, 0))
        self.is_by_rows = abs(strides[0]) > abs(strides[1])

    def is_numeric(self, place: int) -> bool:
        return self.table.dtype.kind not in "OUT"

    def tile(self, rows: slice, places: list[int]) -> Any:
        return self.table[rows, _as_run(places)]

    def column(self, place: int, name: str) -> Coded:
        return _objects(self.table[:, place].tolist(), name)


class _Sparse(_Array):
    def tile(self, rows: slice, places: list[int]) -> Any:
        return super().tile(rows, places).toarray()


class _Pandas(_Array):
    def __init__(self, frame: Any) -> None:
        self.table, self.is_by_rows, self.kinds = frame, False, frame.dtypes.tolist()

    def is_numeric(self, place: int) -> bool:
        return self.kinds[place].kind in REAL_KINDS

    def tile(self, rows: slice, places: list[int]) -> Any:
        # Columns first: taking rows visits every block, and read_csv makes one for each column.
        tile = self.table.iloc[:, _as_run(places)].iloc[rows]
        return tile.to_numpy(dtype=np.float64, na_value=np.nan)

    def numbers(self) -> Any:
        """The whole frame, with zeros in the columns that are not numeric."""
        frame = self.table.copy(deep=False)
        for place in range(frame.shape[1]):
            if not self.is_numeric(place):
                frame.isetitem(place, np.zeros(len(frame)))
        return frame.to_numpy(dtype=np.float64, na_value=np.nan)

    def column(self, place: int, name: str) -> Coded:
        series, kind = self.table.iloc[:, place], self.kinds[place]
        if kind.kind in "cmM":
            raise _unreadable(name, kind)
        try:
            codes, distinct = series.factorize()
        except (TypeError, NotImplementedError):
            raise _unreadable(name, kind) from None
        if str(kind).startswith(("category", "dictionary")):
            values: NDArray[Any] = np.arange(len(distinct))
            coding: tuple[bool, list[str]] | None = True, [str(level) for level in distinct]
        else:
            values, coding = _objects(distinct.tolist(), name)
        # A missing value has the code -1.
        return np.append(values, np.nan)[codes], coding


class _Polars(_Array):
    def __init__(self, frame: Any) -> None:
        self.table, self.is_by_rows = frame.get_columns(), False

    def is_numeric(self, place: int) -> bool:
        return False

    def column(self, place: int, name: str) -> Coded:
        polars, series = sys.modules["polars"], self.table[place]
        kind = series.dtype
        if kind in (polars.String, polars.Categorical, polars.Enum):
            series = series.cast(polars.String)
            labels = series.drop_nulls().unique().to_list()
            codes = series.cast(polars.Enum(labels)).to_physical()
            return codes.to_numpy(), (kind != polars.String, labels)
        if not (kind.is_numeric() or kind in (polars.Boolean, polars.Null)):
            raise _unreadable(name, kind)
        return series.cast(polars.Float64).to_numpy(), None


def _source(table: Any) -> _Array:
    if is_from(table, "pandas", "DataFrame"):
        return _Pandas(table)
    if is_from(table, "polars", "DataFrame"):
        return _Polars(table)
    return _Sparse(table.tocsc()) if is_sparse(table) else _Array(table)


def _unreadable(name: str, kind: object) -> TypeError:
    return TypeError(f"{name} is of type {kind}: make it numeric or categorical, or exclude it")


def _is_nullable(kind: Any) -> bool:
    """Whether this is one of pandas's own types of real numbers."""
    return not isinstance(kind, np.dtype) and getattr(kind, "kind", "O") in REAL_KINDS


def _is_missing(value: object) -> bool:
    is_nan = isinstance(value, float | np.floating) and np.isnan(value)
    return bool(is_nan) or value is None or type(value).__name__ in ("NAType", "NaTType")


def _numbers(values: Collection[Any], name: str) -> Floats:
    try:
        numbers = (np.nan if _is_missing(value) else float(value) for value in values)
        return np.fromiter(numbers, np.float64, len(values))
    except (TypeError, ValueError, OverflowError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name}: {error}") from None


def _objects(values: list[Any], name: str) -> Coded:
    if not any(isinstance(value, str) for value in values):
        return _numbers(values, name), None
    labels: dict[str, int] = {}
    codes = (np.nan if _is_missing(v) else labels.setdefault(str(v), len(labels)) for v in values)
    return np.fromiter(codes, np.float64, len(values)), (False, list(labels))
