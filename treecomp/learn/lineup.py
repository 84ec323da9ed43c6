"""The best cuts of many columns at once, where a side is one total and a number of rows.

That holds without weights, for two labels or regression. Every column has a cut after a
node's first k rows, and a loss is concave in the total of those rows. So of all columns
only the least and the greatest total can be best at k, and no other needs its loss.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from treecomp.learn.criteria import Criterion, LabelCriterion
from treecomp.learn.ragged import Array, owners, spans, starts_of
from treecomp.learn.splits import Splits

# Where a line's cuts are sampled, from 0 to 1. Near its ends one row moves the gain most.
# Plain arithmetic, unlike a sine, gives the same places on every machine.
_EVENLY = np.linspace(0, 1, 48)
_ENDS_DENSELY = _EVENLY * _EVENLY * (3 - 2 * _EVENLY)


@dataclass(frozen=True, eq=False)
class Lineup:
    """Some nodes' rows, node after node, on a line for each column in its order.

    A column with missing values has two lines: one has them last, and one first.
    """

    node: Array
    sizes: Array
    whole: Array
    """Each node's sums."""
    column: Array
    """Each line's."""
    totals: Array
    """Lines by rows: a whole number that rises with the node's total up to and with
    this row. Its sign bit is set where no cut may follow, as between equal values."""
    values: Callable[[Array, Array, Array], Array]
    """From lines, places in `node`, and rows."""
    sums: Callable[[Array, Array], Array]
    """From totals and numbers of rows."""


class LineupCuts:
    """The cuts of a lineup that leave `least` rows on each side."""

    def __init__(self, lineup: Lineup, criterion: Criterion, least: int) -> None:
        self.lineup, self.criterion = lineup, criterion
        self._starts = starts_of(lineup.sizes)
        self._before = criterion.loss(lineup.whole, lineup.whole)
        self._first = self._starts + least - 1
        self._count = (lineup.sizes - 2 * least + 1).clip(0)

    def leading(self) -> Splits:
        """Those that tie for best at each node, in the order that settles a tie."""
        lineup = self.lineup
        places, segments = spans(self._first, self._count), owners(self._count)
        extremes = _extremes(lineup.totals).take(places, axis=1)
        if not (allowed := extremes[1] >= 0).all():
            places, segments = places[allowed], segments[allowed]
            extremes = extremes.compress(allowed, axis=1)
        if isinstance(self.criterion, LabelCriterion):
            corners = _corners(extremes, places)
            extremes, at = extremes.take(corners)[None], corners % max(len(places), 1)
            places, segments = places.take(at), segments.take(at)
        gain = self._gains(extremes, places[None], segments[None]).max(axis=0)
        best = np.full(len(lineup.sizes), -np.inf)
        np.maximum.at(best, segments, gain)
        best -= 2 * self.criterion.tolerance(best, lineup.whole)

        near = (gain >= best.take(segments)).nonzero()[0]
        totals = lineup.totals.take(places[near], axis=1)
        lines, some = (allowed := totals >= 0).nonzero()
        places, segments = places[near[some]], segments[near[some]]
        gain = self._gains(totals[allowed], places, segments)
        leads = gain >= best[segments]
        offers = _offers(
            lineup, lines[leads], places[leads], segments[leads], gain[leads]
        )
        return offers.take(np.lexsort([offers["missing"], offers["low"]]))

    def sampled(self, segments: Array) -> Splits:
        """At some nodes, each line's best of a sample of its cuts and of those near it."""
        totals = self.lineup.totals
        allowed = (totals >= 0).ravel().nonzero()[0]
        firsts = (
            np.arange(0, totals.size, totals.shape[1])[:, None] + self._first[segments]
        )
        low, high = allowed.searchsorted([firsts, firsts + self._count[segments]])
        lines, some = (high > low).nonzero()
        low, high, segments = low[lines, some], high[lines, some] - 1, segments[some]
        each, line_starts = np.arange(len(lines)), lines[:, None] * totals.shape[1]
        coarse = high - low >= len(_EVENLY)
        for shares in np.where(coarse[:, None], _ENDS_DENSELY, _EVENLY), _EVENLY:
            tried = low[:, None] + ((high - low)[:, None] * shares + 0.5).astype(
                np.intp
            )
            cells = allowed.take(tried)
            places = cells - line_starts
            gain = self._gains(totals.take(cells), places, segments[:, None])
            best = gain.argmax(axis=1)
            low = tried[each, np.maximum(best - 1, 0)]
            high = tried[each, np.minimum(best + 1, len(_EVENLY) - 1)]
        offers = _offers(
            self.lineup, lines, places[each, best], segments, gain[each, best]
        )
        offers["coarse"] = coarse
        return offers

    def _gains(self, totals: Array, places: Array, segments: Array) -> Array:
        first = self.lineup.sums(totals, places - (self._starts - 1).take(segments))
        loss = self.criterion.cut_loss(first, self.lineup.whole.take(segments, axis=1))
        gain: Array = self._before.take(segments) - loss
        return gain


def _extremes(totals: Array) -> Array:
    """The least and greatest at each cut. A set sign bit makes a number the greatest
    where it is read as unsigned and else the least, so both pass over it."""
    extremes = np.empty((2, totals.shape[1]), totals.dtype)
    unsigned = np.dtype(f"u{totals.itemsize}")
    totals.view(unsigned).min(axis=0, out=extremes[0].view(unsigned))
    totals.max(axis=0, out=extremes[1])
    return extremes


def _corners(extremes: Array, places: Array) -> Array:
    """The extremes that may be best, where totals count the second label's rows.

    A side that is rich in one label gains by one more row of it, or one fewer of the other.
    """
    adjacent = places[1:] - places[:-1] == 1
    grows = np.empty((2, len(adjacent)), bool)
    np.less_equal(extremes[0, 1:], extremes[0, :-1], out=grows[0])
    np.greater(extremes[1, 1:], extremes[1, :-1], out=grows[1])
    beaten = np.zeros(extremes.shape, bool)
    beaten[:, :-1] = adjacent & grows
    beaten[:, 1:] |= adjacent & ~grows
    return np.flatnonzero(~beaten)


def _offers(
    lineup: Lineup, lines: Array, places: Array, segments: Array, gain: Array
) -> Splits:
    ends = lineup.sizes.cumsum()[segments]
    around = np.array([places, places + 1, ends - lineup.sizes[segments], ends - 1])
    low, high, first, last = lineup.values(lines, segments, around)
    offers = Splits.blank(len(gain))
    offers["node"], offers["column"] = lineup.node[segments], lineup.column[lines]
    offers["gain"] = offers["score"] = offers["ceiling"] = gain
    offers["width"], offers["low"], offers["high"] = 2, low, high
    offers["missing"] = np.where(np.isnan(first), 0, np.isnan(last) * 2 - 1)
    return offers
