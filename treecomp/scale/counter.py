"""The counter for a table in a store: two passes a level."""

from functools import partial
from itertools import count

import numpy as np

from treecomp.feedback import Advance
from treecomp.ir.cells import to_number
from treecomp.learn.counting import Level, Searcher, Tally, has_several_labels
from treecomp.learn.memory.dense import dense_tally
from treecomp.learn.outcomes import Scaling
from treecomp.learn.ragged import Array, batches, starts_of
from treecomp.learn.splits import Splits
from treecomp.scale.routing import Router, Step
from treecomp.scale.table import Roots, StoredTable
from treecomp.scale.tallying import Counting, Zooming, merge_entries
from treecomp.threads import run_all

MOST_OPEN_NODES = 2**14
"""On one level. Beyond that only the largest may split, which keeps the tree in memory."""
_MOST_NEAR_ROWS = 2**18  # around one cut; more are first counted on a grid
_GRID = 2**12
_ROOM = 2**25, 2**28  # bytes: fewer would mean many passes, and more gain nothing
_NONE = (np.zeros(0, np.intp),) * 3
_trees = count()


class StoreCounter:
    """A `Counter` for one tree."""

    thorough = False

    def __init__(
        self,
        table: StoredTable,
        scaling: Scaling,
        roots: Roots,
        max_depth: int | None,
        advance: Advance,
    ) -> None:
        """`advance` is called for each level."""
        self.store, self.bins, self.columns = table.store, table.bins, len(table.bins)
        self._columns = table.features.columns
        self.scaling, self.max_depth, self.advance = scaling, max_depth, advance
        self.moments: list[Array] = []
        """For regression, each level's."""
        self.passed_over = 0
        """Nodes that were too many for their level."""
        self._make_router = partial(Router, next(_trees), roots, self.bins)
        self._steps: list[Step] = []
        self._size = 1
        self._tables: tuple[Array, ...] | None = None
        self._near = np.zeros((0, 0), np.intp)
        self._room = int(np.clip(self.store.room, *_ROOM))
        self._height = scaling.empty().height
        cells = self._height * sum(map(len, self.bins))
        self._nodes_a_pass = max(self._room // (8 * cells), 1)

    def roots(self) -> Level:
        return self._level()

    def descend(self, splits: Splits) -> Level:
        self._steps.append(Step(self._size, splits))
        self._size = int(splits["width"].sum())
        self.advance(1)
        return self._level()

    def _level(self) -> Level:
        """The same pass counts the whole level, if that is needed and there is room."""
        size, labels = self._size, self.scaling.labels
        ahead = size <= self._nodes_a_pass and len(self._steps) != self.max_depth
        parents, derived, twins = self._derivable() if ahead else _NONE
        counted = np.delete(np.arange(size * ahead), derived)
        sums, moments, tables = self.store.gather(self._counting(counted))
        above, self._tables = self._tables, tables if ahead else None
        if above and len(derived):
            self._tables = tuple(
                np.empty_like(t, shape=(len(t), size, t.shape[2])) for t in tables
            )
            for whole, part, upper in zip(self._tables, tables, above, strict=True):
                whole[:, counted] = part
                whole[:, derived] = upper[:, parents] - whole[:, twins]
        if moments is None:
            mixed = has_several_labels(sums, labels)
        else:
            mixed = moments.low < moments.high
            self.moments.append(moments.figures)
        if len(self._steps) != self.max_depth:
            rows = self._rows(sums) * mixed
            smallest = np.argsort(-rows, kind="stable")[MOST_OPEN_NODES:]
            self.passed_over += int(np.count_nonzero(mixed[smallest]))
            mixed[smallest] = False
        return Level(sums, mixed)

    def _derivable(self) -> tuple[Array, Array, Array]:
        """Parents of two, the child that is its parent less the other, and that other.

        The larger child is the one to spare, as far as the parent's bins show it.
        """
        if self._tables is None:
            return _NONE
        splits = self._steps[-1].splits
        first = starts_of(splits["width"])
        pairs = (splits["width"] == 2).nonzero()[0]
        second_larger = np.zeros(len(pairs), np.intp)
        for place, split in enumerate(splits.records[pairs]):
            rows = self._rows(self._tables[split["column"]][:, split["node"]])
            below = rows[self.bins[split["column"]].edges <= split["low"]].sum()
            second_larger[place] = 2 * below < rows.sum()
        first = first[pairs]
        return splits["node"][pairs], first + second_larger, first + 1 - second_larger

    def _counting(self, nodes: Array) -> Counting:
        return Counting(self._make_router(self._steps), self.scaling, self._size, nodes)

    def _rows(self, sums: Array) -> Array:
        rows: Array = sums[-(self.scaling.labels or 1) :].sum(axis=0)
        return rows

    def count(self, nodes: Array, wanted: Array, search: Searcher) -> list[Splits]:
        self._near = np.zeros((self.columns, self._size), np.intp)
        offers = []
        for start in range(0, len(nodes), self._nodes_a_pass):
            part = slice(start, start + self._nodes_a_pass)
            slots, tables = nodes[part], self._tables
            if tables is None:
                slots = np.arange(len(slots))
                *_, tables = self.store.gather(self._counting(nodes[part]))
            jobs = [
                partial(self._offers, at, tables[at], slots[w], nodes[part][w], search)
                for at, w in enumerate(wanted[:, part])
                if w.any()
            ]
            offers += run_all(jobs, sum(table.size for table in tables))
        return offers

    def _offers(
        self, column: int, table: Array, slots: Array, nodes: Array, search: Searcher
    ) -> Splits:
        bins, table = self.bins[column], table.take(slots, axis=1)
        rows, shown = self._rows(table), np.ones((len(nodes), 1), bool)
        pairs, labels = (nodes, np.array([column]), shown), self.scaling.labels
        offers = search(
            dense_tally(table[:, :, None], labels, *pairs, bins.edges, bins)
        )
        if bins.coarse:
            at, before = nodes.searchsorted(offers["node"]), rows.cumsum(axis=1) - rows
            low, beyond = (
                bins.edges.searchsorted(offers[f]) for f in ("low", "beyond")
            )
            self._near[column, offers["node"]] = before[at, beyond] - before[at, low]
        return offers

    def zoom(self, cuts: Splits, search: Searcher) -> list[Splits]:
        near = self._near[cuts["column"], cuts["node"]]
        if (crowded := near > _MOST_NEAR_ROWS).any():
            narrowed = self._narrowed(cuts.where(crowded), search)
            cuts = Splits.join([cuts.where(~crowded), narrowed])
            near = np.append(near[~crowded], np.full(len(narrowed), _GRID))
        order = cuts["column"].argsort(kind="stable")
        most = self._room // (16 * (self._height + 2))
        parts = batches(near[order] + 4, most)
        return [search(self._windows(cuts.take(order[part]), None)) for part in parts]

    def _narrowed(self, cuts: Splits, search: Searcher) -> Splits:
        """The cuts again, each with no more than two steps of an even grid around it."""
        highs = [self._columns[column].high for column in cuts["column"]]
        top = np.array([to_number(high or 0) for high in highs], float)
        top = np.fmin(np.nextafter(cuts["beyond"], -np.inf), top)
        shares = np.linspace(0, 1, _GRID)
        grids = np.outer(cuts["low"], 1 - shares) + np.outer(top, shares)
        grids = np.sort(grids.clip(cuts["low"][:, None], top[:, None]))
        found = search(self._windows(cuts, grids))
        index = {pair: at for at, pair in enumerate(_pairs(cuts))}
        at = np.array([index[pair] for pair in _pairs(found)], np.intp)
        narrowed = cuts.take(at)
        narrowed["low"] = np.fmax(found["low"], narrowed["low"])
        for place, (grid, high) in enumerate(
            zip(grids[at], found["high"], strict=True)
        ):
            if len(later := grid[grid > high]):
                narrowed["beyond"][place] = later[0]
        return narrowed

    def _windows(self, cuts: Splits, grids: Array | None) -> Tally:
        router = self._make_router(self._steps)
        work = Zooming(router, self.scaling, self._size, cuts, grids)
        segment, values, sums = merge_entries(self.store.gather(work))
        entries = np.bincount(segment), np.arange(len(values)), sums
        offsets = np.zeros(len(cuts), np.intp)
        return Tally(
            cuts["node"], cuts["column"], *entries, values, offsets, True, False
        )


def _pairs(splits: Splits) -> list[tuple[int, int]]:
    return list(zip(splits["node"].tolist(), splits["column"].tolist(), strict=True))
