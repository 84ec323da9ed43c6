"""The passes that grow a tree: what is added up in each block, wherever that is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treecomp.learn.memory.layout import Layout
from treecomp.learn.memory.windows import window_tally
from treecomp.learn.outcomes import Scaling
from treecomp.learn.ragged import Array, heads, owners, sorting_order, starts_of
from treecomp.learn.splits import Splits
from treecomp.learn.summaries import pool
from treecomp.scale.routing import Router
from treecomp.scale.table import Block


@dataclass(frozen=True, eq=False)
class Moments:
    """A regression's nodes: the four figures of `summaries.pool`, and the target's range."""

    figures: Array
    low: Array
    high: Array

    @staticmethod
    def of(nodes: Array, size: int, y: Array, weight: Array | None) -> Moments:
        low, high = np.full(size, np.inf), np.full(size, -np.inf)
        np.minimum.at(low, nodes, y)
        np.maximum.at(high, nodes, y)
        weight = np.ones(len(y)) if weight is None else weight
        rows, total = np.bincount(nodes, None, size), np.bincount(nodes, weight, size)
        with np.errstate(invalid="ignore"):
            mean = (np.bincount(nodes, weight * y, size) / total).clip(low, high)
        scatter = np.bincount(nodes, weight * (y - mean.take(nodes)) ** 2, size)
        return Moments(np.stack([rows, total, mean, scatter]), low, high)

    def __add__(self, other: Moments) -> Moments:
        mine, theirs = self.figures, other.figures
        figures = np.where(mine[0] > 0, mine, theirs)
        if (both := (mine[0] > 0) & (theirs[0] > 0)).any():
            pairs = np.stack([mine[:, both], theirs[:, both]], axis=2).reshape(4, -1)
            rows, weight, mean, scatter = pairs
            figures[:, both] = pool(rows, weight, mean, scatter, np.r_[: len(rows) : 2])
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Moments(figures, low, high)


@dataclass(frozen=True, eq=False)
class Counting:
    """Gives every node's sums and moments, and the count tables of some nodes."""

    router: Router
    scaling: Scaling
    size: int
    """The nodes on the level."""
    counted: Array

    def __call__(
        self, blocks: Iterator[Block]
    ) -> tuple[Array, Moments | None, tuple[Array, ...]]:
        """A column's table is of sums by counted nodes by bins."""
        scaling, count = self.scaling, len(self.counted)
        empty, moments = scaling.empty(), None
        sums: Array = np.zeros((empty.height, self.size), empty.dtype)
        widths = [len(bins) for bins in self.router.bins]
        tables: list[Array] = [
            np.zeros((empty.height, count, w), empty.dtype) for w in widths
        ]
        slot_of = np.full(self.size, -1)
        slot_of[self.counted] = np.arange(count)
        for block in blocks:
            rows, slots = self.router(block)
            y, weight = block.targets(rows)
            outcomes = scaling.outcomes(y, weight)
            outcomes.add_to(sums, outcomes.place(slots, self.size))
            if not scaling.labels:
                found = Moments.of(slots, self.size, y / scaling.scale, weight)
                moments = found if moments is None else moments + found
            if not count:
                continue
            if count < self.size:
                slots = slot_of.take(slots)
                at = (slots >= 0).nonzero()[0]
                rows, slots, outcomes = rows.take(at), slots.take(at), outcomes.take(at)
            pairs, last = outcomes.place(slots, count).astype(np.intp, copy=False), 0
            codes = block.codes.take(rows, 1) if len(rows) < len(block) else block.codes
            for table, width, bins in zip(tables, widths, codes, strict=True):
                if width != last:
                    places, last = pairs * width, width
                outcomes.add_to(table, places + bins)
        return sums, moments, tuple(tables)


class Entries(NamedTuple):
    """A tally's entries in any order, with repeats."""

    segment: Array
    value: Array
    sums: Array


def merge_entries(parts: Sequence[Entries]) -> Entries:
    """In order, with one entry for each value of a segment."""
    segment, value, sums = (
        np.concatenate(p, axis=-1) for p in zip(*parts, strict=True)
    )
    if not len(segment):
        return Entries(segment, value, sums)
    order = sorting_order(value, segment)
    segment, value = segment.take(order), value.take(order)
    new = heads(segment) | heads(np.nan_to_num(value, nan=np.inf))
    firsts = new.nonzero()[0]
    sums = np.add.reduceat(sums.take(order, axis=1), firsts, axis=1)
    return Entries(segment.take(firsts), value.take(firsts), sums)


@dataclass(frozen=True, eq=False)
class Zooming:
    """Gives the entries of `window_tally`, with a segment for each cut."""

    router: Router
    scaling: Scaling
    size: int
    cuts: Splits
    grids: Array | None
    """For each cut, the values to round those near it down to."""

    def __call__(self, blocks: Iterator[Block]) -> list[Entries]:
        no_sums = self.scaling.empty().one_by_one()
        parts = [Entries(np.zeros(0, np.intp), np.zeros(0), no_sums)]
        for block in blocks:
            parts += self._entries(block)
        return [merge_entries(parts)]

    def _entries(self, block: Block) -> Iterator[Entries]:
        rows, nodes = self.router(block)
        sizes = np.bincount(nodes, minlength=self.size)
        if not len(met := sizes[self.cuts["node"]].nonzero()[0]):
            return
        order = nodes.astype(np.min_scalar_type(self.size)).argsort(kind="stable")
        layout = Layout(rows.take(order), starts_of(sizes), sizes)
        outcomes = self.scaling.outcomes(*block.targets(np.arange(len(block))))
        cells = list(block.cells.values())
        tally = window_tally(layout, cells, outcomes, self.cuts.take(met))
        assert isinstance(tally.sums, np.ndarray)
        found = Entries(met[owners(tally.sizes)], tally.edges, tally.sums)
        if self.grids is None:
            yield found
            return
        values = np.split(found.value, tally.sizes.cumsum()[:-1])
        for grid, near in zip(self.grids[met], values, strict=True):
            inside = (near >= grid[0]) & (near <= grid[-1])
            near[inside] = grid[grid.searchsorted(near[inside], "right") - 1]
        yield merge_entries([found])
