"""Restate a tree's tests of transformed features as conditions on raw columns."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.errors import TreecompError, quote
from treecomp.ir.columns import BOOLEANS, Column
from treecomp.ir.conditions import Categories, Condition, Cut, Interval
from treecomp.ir.values import tidy
from treecomp.sklearn.features import REFUSED, Feature, Values

_UNSEEN = sentinel("_UNSEEN")
_LARGEST = int(np.float64(sys.float_info.max).view(np.int64))


@dataclass(frozen=True)
class Source:
    """A raw column, and how training wrote its missing values."""

    column: Column
    gap: Any


def describe_source(features: Sequence[Feature], tested: Sequence[Feature]) -> Source:
    """Work out a raw column's type from the features made of it."""
    name = features[0].source
    gaps = list(dict.fromkeys(gap for feature in features for gap in feature.gaps))
    if len(gaps) > 1:
        raise TreecompError(
            f"the model tells {gaps[0]!r} from {gaps[1]!r} in {quote(name)}, "
            "but rules have one kind of missing value",
            "write every missing value as NaN, and fit the model again",
        )
    gap = gaps[0] if gaps else math.nan
    gap = gap.item() if isinstance(gap, np.generic) else gap
    codes = () if gap is None or gap != gap else (gap,)
    forms = {feature.form for feature in tested} - {"indicator"}
    if "encoded" in forms and len(forms) > 1:
        raise TreecompError(
            f"the tree tests {quote(name)} both as a number and as categories",
            "give the column to only one of those steps, or copy it under another name",
        )
    lists = {id(feature.categories): feature.categories for feature in features}
    known = set().union(*lists.values()) - set(gaps)
    if forms - {"encoded"} or not known:
        return Source(Column(name, "number", missing=codes), gap)
    if all(isinstance(value, bool) for value in known):
        return Source(Column(name, "boolean", BOOLEANS, missing=codes), gap)
    categories = tuple(sorted(_category(value, name) for value in known))
    return Source(Column(name, "category", categories, missing=codes), gap)


def _category(value: Any, name: str) -> str | int:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int | float | np.number) and value == int(value):
        return int(value)
    raise TreecompError(
        f"{quote(name)} is encoded as categories, but {value!r} is neither text "
        "nor a whole number",
        "turn the column into text, or leave it as a number, and fit the model again",
    )


@dataclass(frozen=True)
class Tests:
    """The nodes that test one feature, each as `feature <= threshold`."""

    thresholds: NDArray[np.float64]
    nan_left: NDArray[np.bool_]
    larger_left: NDArray[np.bool_]

    def go_left(self, seen: Values, at: int | slice = slice(None)) -> NDArray[np.bool_]:
        """What scikit-learn would refuse takes the larger branch: rules always answer."""
        left = np.where(np.isnan(seen), self.nan_left[at], seen <= self.thresholds[at])
        return np.where(seen == REFUSED, self.larger_left[at], left)


def left_conditions(feature: Feature, source: Source, tests: Tests) -> list[Condition]:
    """For each test, the raw values that take its left branch."""
    if source.column.is_ordered:
        return _intervals(feature, source, tests)
    column = source.column
    seen = feature(np.array([*column.categories, _UNSEEN, source.gap], dtype=object))
    conditions: list[Condition] = []
    for at in range(len(tests.thresholds)):
        *known, others, missing = tests.go_left(seen, at).tolist()
        others &= column.kind == "category"
        named = compress(column.categories, (left != others for left in known))
        conditions.append(Categories(column.name, frozenset(named), others, missing))
    return conditions


def _intervals(feature: Feature, source: Source, tests: Tests) -> list[Condition]:
    """Bisect the doubles for where each test flips. Rounding never reverses their order."""

    def passes(ranks: NDArray[np.int64]) -> NDArray[np.bool_]:
        values = _double(ranks)
        # A missing code is out of line with its neighbours, so step over it.
        values = np.where(values == source.gap, _double(ranks + 1), values)
        return feature(values) <= tests.thresholds

    low, high = (np.full(len(tests.thresholds), end) for end in (-_LARGEST, _LARGEST))
    lowest, highest = passes(low), passes(high)
    for _ in range(64):
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        below = passes(middle) == lowest
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    gap = np.array([math.nan if source.gap is None else source.gap], dtype=object)
    name = source.column.name
    conditions: list[Condition] = []
    for at, missing in enumerate(tests.go_left(feature(gap)).tolist()):
        if lowest[at] == highest[at]:
            conditions.append(Interval(name, missing=missing, present=bool(lowest[at])))
            continue
        # The same cut has two spellings: `<=` one double, or `<` the next.
        last, first = _double(np.array([low[at], high[at]])).tolist()
        cuts = Cut(tidy(last), after=True), Cut(tidy(first), after=False)
        cut = min(cuts, key=lambda cut: len(repr(cut.value)))
        start, end = (None, cut) if lowest[at] else (cut, None)
        conditions.append(Interval(name, start, end, missing))
    return conditions


def _double(ranks: NDArray[np.int64]) -> NDArray[np.float64]:
    """The double so many places from zero."""
    return np.copysign(np.abs(ranks).view(np.float64), ranks)
