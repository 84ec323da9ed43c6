"""Tables in memory: pandas, Polars, Arrow, NumPy, a dict of columns or a list of rows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow as pa

from treecomp.data.names import check_names
from treecomp.data.sources.base import Batch, Source
from treecomp.errors import TreecompError, quote

_LIBRARIES = ("pandas", "polars", "pyarrow")


def open_frame(frame: Any, expected: Sequence[str]) -> Source:
    library = _library(frame)
    if library == "polars" and hasattr(frame, "collect"):
        frame = frame.collect()
    if library and hasattr(frame, "columns"):
        keys = frame.column_names if library == "pyarrow" else frame.columns
        return Frame(frame, list(keys), len(frame), expected)
    if isinstance(frame, Mapping):
        return Frame(frame, list(frame), _common_length(frame), expected)
    if isinstance(frame, list | tuple):
        if all(isinstance(row, Mapping) for row in frame):
            return Records(frame, expected)
        frame = np.array(frame, object)
    if isinstance(frame, np.ndarray):
        if frame.ndim == 1 and frame.dtype.names:
            return Frame(frame, frame.dtype.names, len(frame), expected)
        if frame.ndim == 2:
            columns = {f"x{i}": column for i, column in enumerate(np.asarray(frame).T)}
            return Frame(columns, list(columns), len(frame), expected)
    if not library and hasattr(frame, "__arrow_c_stream__"):
        return open_frame(pa.table(frame), expected)
    raise TreecompError(
        f"this {type(frame).__name__} is not a table of rows and columns",
        "give a path, a pandas, Polars or Arrow table, a dict of columns or a list of dicts",
    )


def _library(value: Any) -> str:
    """Whose type this is, found without importing anything."""
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((package for package in packages if package in _LIBRARIES), "")


class Frame(Source):
    name = "the table"

    def __init__(
        self, frame: Any, keys: Sequence[Any], count: int, expected: Sequence[str]
    ) -> None:
        self._frame, self._count = frame, count
        names = [str(key) for key in keys]
        if keys and keys[0] == 0 and keys == [*range(len(keys))]:
            # scikit-learn gives numbered columns the names that it gives an array's.
            numbered = [f"x{key}" for key in keys]
            names = numbered if set(numbered).intersection(expected) else names
        self.names = check_names(names, self.name)
        self._keys = dict(zip(names, keys, strict=True))
        if _library(frame) == "pandas":
            pairs = zip(names, frame.dtypes, strict=True)
            self.types = {
                n: "category" for n, dtype in pairs if dtype.name == "category"
            }

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        columns = {name: _vector(self._frame[self._keys[name]]) for name in names}
        yield Batch(self._count, columns)


class Records(Source):
    """A list of rows, each a mapping. A key that a row lacks is an error, not a gap."""

    name = Frame.name

    def __init__(
        self, rows: Sequence[Mapping[Any, Any]], expected: Sequence[str]
    ) -> None:
        keys = dict.fromkeys((*row for row in rows) if rows else expected)
        self.names = check_names([str(key) for key in keys], self.name)
        self._keys, self._rows = dict(zip(self.names, keys, strict=True)), rows

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        yield Batch(len(self._rows), {name: self._column(name) for name in names})

    def _column(self, name: str) -> list[Any]:
        key = self._keys[name]
        try:
            return [row[key] for row in self._rows]
        except KeyError:
            index = next(i for i, row in enumerate(self._rows) if key not in row)
            raise TreecompError(
                f"the row has no key {quote(name)}",
                "give None where a value is missing",
                place=self.place(index),
            ) from None


def _common_length(columns: Mapping[Any, Any]) -> int:
    for name, values in columns.items():
        if isinstance(values, np.ndarray):
            is_column = values.ndim == 1
        else:
            is_list = isinstance(values, Sequence) and not isinstance(
                values, str | bytes
            )
            is_column = is_list or bool(_library(values)) and hasattr(values, "unique")
        if not is_column:
            raise TreecompError(
                f"column {quote(name)} is not a list of values",
                "give a list for each column, or put a single row in a list: [row]",
            )
    lengths = set(map(len, columns.values()))
    if len(lengths) > 1:
        raise TreecompError(
            f"the columns have from {min(lengths)} to {max(lengths)} values",
            "give every column one value for each row",
        )
    return max(lengths, default=0)


def _vector(column: Any) -> Any:
    """A pandas or Polars column as NumPy or Arrow has it, with no copy if possible."""
    library = _library(column)
    if library not in ("pandas", "polars"):
        return column
    if isinstance(column.dtype, np.dtype):
        return _as_text_if_it_is(column.to_numpy())
    if library == "polars":
        in_arrow = str(column.dtype) not in ("Object", "Int128", "UInt128")
        return pa.chunked_array(column) if in_arrow else column.to_list()
    values = getattr(column, "array", column)
    if column.dtype.name == "category":
        in_arrow = column.dtype.categories.inferred_type == "string"
    else:
        in_arrow = not column.dtype.name.startswith(("period", "interval", "Sparse"))
    return pa.array(values) if in_arrow else np.asarray(values.astype(object))


def _as_text_if_it_is(values: NDArray[Any]) -> Any:
    """Arrow finds the distinct values of text faster than Python, and on every core."""
    if values.dtype == object and len(values) and type(values[0]) is str:
        with suppress(pa.ArrowException, UnicodeError, OverflowError):
            if (text := pa.array(values, from_pandas=True)).type == pa.string():
                return text
    return values
