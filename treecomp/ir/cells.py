"""A column's values as one array: the form that learning and evaluation work on.

| Kind              | Cells                                                            |
|-------------------|------------------------------------------------------------------|
| number            | float64, NaN for missing                                         |
| date, timestamp   | the same, counting days or microseconds from 1970                |
| category, boolean | integer indexes into `categories`, `unseen_code`, `missing_code` |

Where a whole number is too large for a double, the array holds Python objects instead
(ints, floats and NaN), so that it still compares exactly.
"""

import math
import operator
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.columns import Column
from treecomp.ir.conditions import Condition, Cut, Interval
from treecomp.ir.values import Number, Ordered, tidy

Cells = NDArray[Any]
Mask = NDArray[np.bool_]

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_COMPARISONS: dict[tuple[bool, bool], Callable[[Cells, Number], Mask]] = {
    (True, True): operator.le,
    (True, False): operator.lt,
    (False, True): operator.gt,
    (False, False): operator.ge,
}
"""By whether the side is below the cut, and whether the cut is after its value."""


def to_number(value: Ordered) -> Number:
    """An ordered value as cells hold it."""
    if isinstance(value, datetime):
        return (value - _EPOCH) // _MICROSECOND
    if isinstance(value, date):
        return (value - _EPOCH.date()).days
    return value


def from_number(column: Column, number: Number) -> Ordered:
    """The value that an ordered column's cell stands for."""
    if column.kind == "timestamp":
        return _EPOCH + int(number) * _MICROSECOND
    if column.kind == "date":
        return _EPOCH.date() + timedelta(int(number))
    return tidy(number)


def encode(column: Column, values: Iterable[Any]) -> Cells:
    """Encode Python values of the column's own type, one by one.

    This defines what a value means. Tables take a faster route to the same cells.
    """
    plain = [_plain(value, column) for value in values]
    if not column.is_ordered:
        codes = column.codes | {None: column.missing_code}
        unseen = column.unseen_code
        return np.array([codes.get(value, unseen) for value in plain], dtype=np.int32)
    numbers = [math.nan if value is None else to_number(value) for value in plain]
    inexact = any(isinstance(n, int) and float(n) != n for n in numbers)
    return np.array(numbers, dtype=object if inexact else np.float64)


def _plain(value: Any, column: Column) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    elif isinstance(value, Decimal):
        whole = value.is_finite() and value == value.to_integral_value()
        value = int(value) if whole else float(value)
    return None if value != value or value in column.missing else value


def recode(cells: Cells, column: Column, other: Column) -> Cells:
    """Training's cells for another version of the column, with other categories."""
    if column.categories == other.categories:
        return cells
    codes = [other.codes.get(value, other.unseen_code) for value in column.categories]
    return np.array([*codes, other.unseen_code, other.missing_code]).take(cells)


def count_missing(column: Column, cells: Cells) -> int:
    absent = cells != cells if column.is_ordered else cells == column.missing_code
    return int(np.count_nonzero(absent))


def matches(condition: Condition, column: Column, cells: Cells) -> Mask:
    """Which cells the condition takes."""
    if not isinstance(condition, Interval):
        takes = np.full(column.missing_code + 1, condition.others)
        takes[[column.codes[value] for value in condition.values]] = (
            not condition.others
        )
        takes[column.missing_code] = condition.missing
        found: Mask = takes[cells]
        return found
    if not condition.present:
        return np.asarray((cells != cells) & condition.missing)
    # NaN fails every comparison. So to take missing values, test for the outside.
    low, high, outside = condition.low, condition.high, condition.missing
    sides = [_side(cells, low, below=outside)] if low else []
    sides += [_side(cells, high, below=not outside)] if high else []
    if not sides:
        return np.asarray((cells == cells) | outside)
    if len(sides) == 1:
        return ~sides[0] if outside else sides[0]
    return ~(sides[0] | sides[1]) if outside else sides[0] & sides[1]


def _side(cells: Cells, cut: Cut, below: bool) -> Mask:
    threshold, after = to_number(cut.value), cut.after
    if cells.dtype != object and float(threshold) != threshold:
        # NumPy would round this whole number: cut at the double next to it instead.
        threshold, after = float(threshold), float(threshold) < threshold
    compare = _COMPARISONS[below, after]
    if cells.dtype != object:
        return compare(cells, threshold)
    with np.errstate(invalid="ignore"):  # NumPy warns of a NaN among objects
        return compare(cells, threshold)
