"""Reducing a source's column, a Python sequence or a NumPy or Arrow array, to `Raw`."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from itertools import count
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from treecomp.data.dates import as_moment
from treecomp.data.raw import Opaque, Raw
from treecomp.ir.cells import Mask
from treecomp.ir.values import EXACT_IN_DOUBLE
lazy from treecomp.data import arrow

_ROWS_WORTH_ARROW = 5_000


def reduce(vector: Any, distinct: bool) -> Raw:
    """With `distinct`, every row becomes a code, so that it keeps its spelling."""
    if isinstance(vector, Raw):
        return vector
    if isinstance(vector, np.ndarray):
        if hasattr(vector, "mask"):  # `np.ma` takes a while to import.
            return _from_python(vector.tolist(), distinct)
        return _from_numpy(vector, None, distinct)
    if isinstance(vector, Sequence):
        return _from_python(vector, distinct)
    return _from_arrow(vector, distinct)


def _from_arrow(vector: Any, distinct: bool) -> Raw:
    array = arrow.whole(vector)
    if fixed := arrow.to_numpy(array):
        return _from_numpy(*fixed, distinct)
    if not distinct and (raw := arrow.read_numbers(array)):
        return raw
    if raw := arrow.code_text(array):
        return raw
    return _from_python(array.to_pylist(), distinct)


def _from_numpy(array: NDArray[Any], null: Mask | None, distinct: bool) -> Raw:
    kind = array.dtype.kind
    if kind == "m":  # NumPy would give nanoseconds as bare whole numbers.
        array = array.astype("m8[us]")
    if kind not in "iufMb":
        values = array.tolist()
        for row in () if null is None else np.flatnonzero(null).tolist():
            values[row] = None
        return _from_python(values, distinct)
    if kind == "M":
        array = array.astype("M8[us]")
        null = np.isnat(array) if null is None else null | np.isnat(array)
    if not distinct and kind != "b":
        counted = array.view(np.int64) if kind == "M" else array
        numbers = np.ascontiguousarray(counted, np.float64)
        if null is not None:
            numbers = np.where(null, np.nan, numbers)
        if kind == "f" or not (np.abs(numbers) >= EXACT_IN_DOUBLE).any():
            return Raw(numbers=numbers, kind="timestamp" if kind == "M" else "number")
    found, codes = _unique(array if null is None else array[~null])
    values = [_plain(value) for value in found]
    if null is None:
        return Raw(values, codes)
    every = np.full(len(array), len(values))
    every[~null] = codes
    return Raw([*values, None], every).without_unused()


def _unique(array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    if array.dtype.kind in "ib" and len(array):
        # Labels and codes span a small range, which needs no sorting.
        low, high = int(array.min()), int(array.max())
        if high - low < len(array):
            offsets = array.astype(np.intp) - low
            used = np.bincount(offsets) > 0
            found = (np.flatnonzero(used) + low).astype(array.dtype)
            return found, (np.cumsum(used) - 1).take(offsets)
    return np.unique(array, return_inverse=True)


def _from_python(values: Sequence[Any], distinct: bool) -> Raw:
    if distinct and values and type(values[0]) is str:
        with suppress(TypeError):  # A value with no hash.
            found, codes = _factorize(values)
            # Only text equals text, so this saves a pass over the type of every row.
            if all(type(value) is str or _plain(value) is None for value in found):
                return Raw([_plain(value) for value in found], codes)
    types = set(map(type, values)) - {type(None)}
    if not distinct and (raw := _shortcut(values, types)):
        return raw
    if types <= {str}:
        return Raw(*_factorize(values))
    if types <= {str, int, float}:
        found, codes = _factorize(values)
        return Raw([_plain(value) for value in found], codes)
    # Other values may have no hash, or equal one of another type, as True equals 1.
    found, codes = _factorize([(value, type(value)) for value in map(_plain, values)])
    return Raw([value for value, _ in found], codes)


def _factorize(values: Sequence[Any]) -> tuple[list[Any], NDArray[np.int32]]:
    index = defaultdict[Any, int](count().__next__)
    codes = np.fromiter(map(index.__getitem__, values), np.int32, len(values))
    return list(index), codes


def _shortcut(values: Sequence[Any], types: set[type]) -> Raw | None:
    if types and types <= {float, int, np.float64}:
        with suppress(OverflowError):
            numbers = np.array(values, np.float64)
            if int not in types or not (np.abs(numbers) >= EXACT_IN_DOUBLE).any():
                return Raw(numbers=numbers)
    if types == {str} and len(values) >= _ROWS_WORTH_ARROW:
        with suppress(UnicodeError):  # Arrow holds no lone surrogates.
            return arrow.read_numbers(arrow.text_array(values))
    return None


def _plain(value: Any) -> Any:
    """A value as one of the few types that `Raw` holds."""
    if value is None or type(value) in (str, bool, Opaque):
        return value
    if isinstance(value, np.datetime64):
        value = value.astype("M8[us]").item()
        if isinstance(value, int):  # NumPy's form for a year that Python cannot hold.
            return Opaque("date outside the years 1 to 9999")
    elif isinstance(value, np.timedelta64):
        value = value.astype("m8[us]").item()
    elif isinstance(value, np.generic):
        value = float(value) if isinstance(value, np.floating) else value.item()
    elif isinstance(value, Enum):
        return _plain(value.value)
    elif isinstance(value, Decimal):
        if value.is_nan():
            return None
        whole = abs(value) <= sys.float_info.max and value == value.to_integral_value()
        value = int(value) if whole else float(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType"):  # pandas
        return None
    if isinstance(value, float):
        return float(value) if value == value else None
    if isinstance(value, int):
        fits = abs(value) <= sys.float_info.max
        return value if fits else Opaque("whole number beyond the range of doubles")
    if isinstance(value, date):
        return as_moment(value)
    if isinstance(value, timedelta):  # pandas' own prints differently.
        return timedelta(value.days, value.seconds, value.microseconds)
    if isinstance(value, str | time | UUID) or type(value).__name__ == "Interval":
        return str(value)
    return Opaque(type(value).__name__)
