"""Count tables with a place for every bin: the fast way for nodes with many rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from threading import Lock

import numpy as np

from treecomp.learn.bins import Bins
from treecomp.learn.counting import Tally
from treecomp.learn.memory.features import Binned
from treecomp.learn.memory.layout import Layout
from treecomp.learn.outcomes import Outcomes
from treecomp.learn.ragged import Array, batches, owners, slices, spans
from treecomp.threads import run_all

_JOB_SUMS = 2**18
_CHUNK = 2**18  # cells counted at a time, so that the work stays in the cache
# Each node's place among a level's tables, or -1; and those tables.
_NOTHING: tuple[Array, Array] = np.full(1, -1), np.zeros(0)


class DenseTables:
    """Counts some columns of one kind, and keeps the tables for the level below.

    There the larger of two siblings is not counted: it is its parent less the other.
    """

    def __init__(
        self,
        columns: Array,
        binned: Sequence[Binned],
        outcomes: Outcomes,
        bounded: bool,
    ) -> None:
        """With `bounded`, tallies can tell what a cut inside a bin could gain."""
        self._has_squares = bounded and not outcomes.labels
        outcomes = outcomes.with_squares() if self._has_squares else outcomes
        self.columns, self.binned, self.outcomes = columns, binned, outcomes
        self.coarse = binned[0].bins.coarse
        self.width = max(len(column.bins) for column in binned)
        self.edges = np.full((len(binned), self.width), np.nan)
        for edges, column in zip(self.edges, binned, strict=True):
            edges[: len(column.bins)] = column.bins.edges
        self.least_rows = self.width * outcomes.height
        """Smaller nodes are counted faster by sorting."""
        self._size = (outcomes.labels or 1) * self.edges.size
        self._above = self._here = _NOTHING

    def descend(self) -> None:
        self._above, self._here = self._here, _NOTHING

    def jobs(
        self, layout: Layout, nodes: Array, wanted: Array, parent: Array, twin: Array
    ) -> Iterator[Callable[[], Tally]]:
        """`twin` is a node's one sibling if that is the smaller, or else -1."""
        kept, above = self._above
        parents = kept.take(parent[nodes], mode="clip")
        derivable = (twin[nodes] >= 0) & (parents >= 0)
        derived, parents = nodes[derivable], parents[derivable]
        counted = np.bincount(np.where(derivable, twin[nodes], nodes)).nonzero()[0]
        held = np.append(counted, derived)
        place = np.full(len(twin), -1)
        place[held] = np.arange(len(held))
        twins = place[twin[derived]]
        shown = np.zeros((len(held), len(self.columns)), bool)
        shown[place[nodes]] = wanted.T

        shape = self.outcomes.height, len(held), *self.edges.shape
        tables: Array = np.empty(shape, float if self.outcomes.amounts else np.int32)
        tables[:, : len(counted)] = 0
        self._here = place, tables
        self._count(layout, counted, tables)

        def tally(part: slice) -> Tally:
            first, stop = max(part.start, len(counted)), part.stop
            if first < stop:
                mine = slice(first - len(counted), stop - len(counted))
                family = above[:, parents[mine]], tables[:, twins[mine]]
                np.subtract(*family, out=tables[:, first:stop])
            pairs = held[part], self.columns, shown[part]
            values = self.edges, self.binned[0].bins
            return dense_tally(tables[:, part], self.outcomes.labels, *pairs, *values)

        for part in batches(np.full(len(held), tables[:, 0].size), _JOB_SUMS):
            yield partial(tally, part)

    def holds(self, nodes: Array) -> Array:
        """Whether each node has a table on this level."""
        held: Array = self._here[0].take(nodes, mode="clip") >= 0
        return held

    def sums_between(self, nodes: Array, columns: Array, bins: Array) -> Array:
        """For pairs with a table, and the ascending bins that part each into zones
        (bins by pairs): sums by pairs by zones, with no squares."""
        place, tables = self._here
        mine = tables[:, place[nodes], self.columns.searchsorted(columns)]
        before: Array = np.zeros(
            (len(mine), len(nodes), self.width + 1), self.outcomes.dtype
        )
        before[..., 1:] = mine.cumsum(axis=2)
        at_bins = before[:, np.arange(len(nodes))[:, None], bins.T]
        sums: Array = np.diff(at_bins, prepend=0, append=before[..., -1:])
        return np.delete(sums, 1, axis=0) if self._has_squares else sums

    def _count(self, layout: Layout, nodes: Array, tables: Array) -> None:
        """Add to the first tables. A large node is counted in pieces."""
        places, sizes, lock = self._places, layout.sizes[nodes], Lock()
        step = max(_CHUNK, 4 * self._size) // len(self.columns)
        pieces = -(-sizes // step)
        slot, before = owners(pieces), spans(0 * pieces, pieces) * step
        starts = layout.starts[nodes][slot] + before
        sizes = np.minimum(sizes[slot] - before, step)
        ends = np.append(0, sizes.cumsum()).tolist()
        in_order = slices(layout.order, starts, sizes)
        by_amount = tables.reshape(
            len(self.outcomes.amounts) + 1, -1, *tables.shape[1:]
        )

        def count(part: slice) -> None:
            rows = in_order[ends[part.start] : ends[part.stop]]
            low, high = slot[part.start], slot[part.stop - 1]
            cells = places.take(rows, axis=0).ravel().astype(np.intp)
            if high > low:
                ahead = (slot[part] - low) * self._size
                cells += ahead.repeat(sizes[part] * len(self.columns))
            amounts = [
                a.take(rows).repeat(len(self.columns)) for a in self.outcomes.amounts
            ]
            mine = by_amount[:, :, low : high + 1].swapaxes(1, 2)
            amounts.append(np.ones((), np.int32))
            for table, amount in zip(mine, amounts, strict=True):
                sums = np.zeros(table.shape, amount.dtype)
                np.add.at(sums.ravel(), cells, amount)
                with lock:
                    table += sums

        jobs = [partial(count, part) for part in batches(sizes, step)]
        run_all(jobs, ends[-1] * len(self.columns))

    @cached_property
    def _places(self) -> Array:
        """Rows by columns: each cell's place in a table of labels by columns by bins.

        A row's places lie together, so one read from memory fetches them all.
        """
        rows, dtype = len(self.outcomes.y), np.min_scalar_type(self._size)
        places = np.empty((rows, len(self.columns)), dtype)
        starts = np.arange(0, self.edges.size, self.width, dtype=dtype)[:, None]

        def fill(part: slice) -> None:
            lines = np.stack([c.codes[part] for c in self.binned], dtype=dtype)
            lines += starts
            if self.outcomes.labels:
                lines += self.outcomes.y[part].astype(dtype) * dtype.type(
                    self.edges.size
                )
            places[part] = lines.T

        step = 4 * _CHUNK // len(self.columns)
        parts = (slice(start, start + step) for start in range(0, rows, step))
        run_all([partial(fill, part) for part in parts], places.size)
        return places


def dense_tally(
    tables: Array,
    labels: int,
    nodes: Array,
    columns: Array,
    shown: Array,
    edges: Array,
    bins: Bins,
) -> Tally:
    """The bins with rows in them, from tables of sums by nodes by columns by bins.

    `shown` is nodes by columns, `edges` is columns by bins, and `bins` is any column's.
    """
    width = tables.shape[-1]
    filled = np.asarray(tables[-(labels or 1) :].any(axis=0))
    filled[~shown] = False
    entries = filled.ravel().nonzero()[0]
    node, column = shown.nonzero()
    starts = shown.ravel().nonzero()[0] * width
    sizes = entries.searchsorted(starts + width) - entries.searchsorted(starts)
    sums = np.empty((len(tables), len(entries)), tables.dtype)
    for line, table in zip(sums, tables, strict=True):
        table.take(entries, out=line, mode="clip")
    sums = sums.astype(np.promote_types(sums.dtype, np.intp), copy=False)
    entries -= starts.repeat(sizes)
    return Tally(
        nodes[node],
        columns[column],
        sizes,
        entries,
        sums,
        edges.ravel(),
        column * width,
        bins.ordered,
        bins.coarse,
    )
