"""Rows as small whole numbers, and the best test of one column for given gains.

Gains and prices are whole numbers held in doubles. Their sums are exact in any order,
so ties fall the same way on every machine.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.cells import Mask
from treecomp.learn.bins import Bins, quantile_bins

Indexes = NDArray[np.intp]
Gains = NDArray[np.float64]
Counts = NDArray[np.uint8]

# What a test costs, in conditions, beyond its first end or value: each is more to read,
# and one more way to fit noise. A value costs by the bits that it takes to name.
_SECOND_END = 0.5
_BIT = 0.125

_BINS = 32
_CACHED_BYTES = 1 << 25


def add_up(slots: NDArray[np.integer], gains: Gains, size: int = 0) -> Gains:
    return np.bincount(slots, gains, size).astype(np.float64, copy=False)


class Test(NamedTuple):
    """A condition in the terms of the search."""

    column: int
    refuses: bytes
    """For each of the column's levels, 1 if it fails."""
    size: float

    @property
    def refused(self) -> Counts:
        return np.frombuffer(self.refuses, np.uint8)


class _Choice(NamedTuple):
    total: float
    """The gain of all the levels."""
    kept: float
    """The gain of those that the test takes."""
    refuses: bytes
    size: float


class Grid:
    """A level is the rank of a cell among its column's values; missing comes last."""

    def __init__(self, levels: Indexes, columns: Sequence[Bins]) -> None:
        self.levels = levels
        """One line for each column."""
        self.widths = widths = [len(bins) for bins in columns]
        self.ordered = ordered = [bins.ordered for bins in columns]
        self.rows: int = levels.shape[1]
        self.misses = lru_cache(_CACHED_BYTES // self.rows)(self._misses)

        # One table holds every column's bins: first the ordered columns', equally
        # many for each, then one for each category.
        lined = [column for column, flag in enumerate(ordered) if flag]
        listed = [column for column, flag in enumerate(ordered) if not flag]
        self._scanned = lined + listed
        self._lined = len(lined)
        self._span = min(_BINS, max((widths[c] for c in lined), default=0)) + 2
        self._starts = np.cumsum([0] + [widths[column] for column in listed])
        value_sizes = [_value_size(widths[column]) for column in listed]
        self._value_sizes = np.repeat(value_sizes, np.diff(self._starts))
        self._bins = np.empty(levels.shape[::-1], dtype=np.intp)
        for place, column in enumerate(lined):
            self._bins[:, place] = self._coarse(column) + place * self._span
        for place, column in enumerate(listed):
            start = self._lined * self._span + self._starts[place]
            self._bins[:, self._lined + place] = levels[column] + start

    def _coarse(self, column: int) -> Indexes:
        """Each row's bin. Bin 0 stays empty to start the sums, and missing is last."""
        levels: Indexes = self.levels[column]
        missing = self.widths[column] - 1
        present = np.sort(levels[levels < missing]).astype(float)
        edges = quantile_bins(present, self._span - 2).edges
        bins: Indexes = edges.searchsorted(np.arange(missing + 1), "right")
        bins[missing] = self._span - 1
        return np.take(bins, levels)

    def _misses(self, test: Test) -> Counts:
        """1 for each row that fails the test."""
        misses: Counts = test.refused.take(self.levels[test.column])
        return misses

    def covers(self, tests: Iterable[Test]) -> Mask:
        fails = sum(map(self.misses, tests), np.zeros(self.rows, np.uint8))
        return np.equal(fails, 0)

    def best_column(self, rows: Indexes, gains: Gains, price: float) -> int:
        """The column whose test promises to keep the most gain, judged by bins."""
        bins = self._bins.take(rows, axis=0)
        split = self._lined * self._span
        sums = add_up(
            bins.ravel(), gains.repeat(bins.shape[1]), split + int(self._starts[-1])
        )
        kept = []
        if split:
            table = sums[:split].reshape(-1, self._span)
            below = table[:, :-1].cumsum(axis=1)
            one_end = np.maximum(below, below[:, -1:] - below)
            below -= np.minimum.accumulate(below, axis=1) + price * _SECOND_END
            best = np.maximum(one_end, below).max(axis=1)
            kept.append(best + np.maximum(table[:, -1], 0))
        if split < len(sums):
            table, starts = sums[split:], self._starts[:-1]
            charge = price * self._value_sizes
            named = np.add.reduceat(np.maximum(table - charge, 0), starts)
            barred = np.add.reduceat(np.maximum(table, -charge), starts)
            kept.append(np.maximum(named, barred) + charge.take(starts))
        return self._scanned[np.concatenate(kept).argmax()]

    def best_test(
        self, column: int, rows: Indexes, gains: Gains, price: float
    ) -> tuple[float, Test | None]:
        """The most gain that the rows can keep, net of a test's price, and that test.

        The test is None if it is best to keep every row.
        """
        sums = add_up(self.levels[column].take(rows), gains, self.widths[column])
        choose = _best_interval if self.ordered[column] else _best_categories
        total, kept, refuses, size = choose(sums, price)
        net = kept - price * size
        return (net, Test(column, refuses, size)) if net > total else (total, None)


def _best_interval(sums: Gains, price: float) -> _Choice:
    if len(sums) == 1:  # the column has no values at all
        return _Choice(sums.item(), 0, b"\1", 1)
    below = sums[:-1].cumsum()
    count, present, missing = len(below), below.item(-1), sums.item(-1)
    peak, trough = int(below.argmax()), int(below.argmin())
    kept, start, stop, size = below.item(peak), 0, peak + 1, 1.0
    if present - below.item(trough) > kept:
        kept, start, stop = present - below.item(trough), trough + 1, count
    if below.item(peak) - below.item(trough) > kept + price * _SECOND_END:
        rise = below - np.minimum.accumulate(below)
        last = int(rise.argmax())
        if rise.item(last) > kept + price * _SECOND_END:
            start, stop = int(below[: last + 1].argmin()) + 1, last + 1
            kept, size = rise.item(last), 1 + _SECOND_END
    refuses = b"\1" * start + b"\0" * (stop - start) + b"\1" * (count - stop)
    refuses += b"\0" if missing > 0 else b"\1"
    return _Choice(present + missing, kept + max(missing, 0), refuses, size)


def _best_categories(sums: Gains, price: float) -> _Choice:
    """A list of the values to take or, if that pays better, to refuse."""
    value_size = _value_size(len(sums))
    charge = price * value_size
    unnamed, barred = sums <= charge, sums < -charge
    total = float(sums.sum())

    def option(refused: Mask, listed: int) -> _Choice:
        size = 1 + value_size * max(listed - 1, 0)
        return _Choice(total, total - float(sums.dot(refused)), refused.tobytes(), size)

    taking = option(unnamed, len(sums) - int(np.count_nonzero(unnamed)))
    refusing = option(barred, int(np.count_nonzero(barred)))
    return max(taking, refusing, key=lambda choice: choice.kept - price * choice.size)


def _value_size(width: int) -> float:
    return _BIT * (width - 3).bit_length()  # two levels are for unseen and missing
