"""Lining up nodes' rows by many columns at once: the fast way for all but large nodes."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from treecomp.learn.lineup import Lineup
from treecomp.learn.memory.layout import Layout
from treecomp.learn.memory.sparse import SortedTables
from treecomp.learn.outcomes import grid_step
from treecomp.learn.ragged import (
    Array,
    batches,
    running_totals,
    spans,
    starts_of,
    unsigned,
)
from treecomp.threads import run_all

_JOB_CELLS = 2**18
_JOB_ROWS = 2**14  # with more, keys outgrow 32 bits
_WORTH_HALVING = 100_000  # cells in a job that would else leave a core idle


class _Block(NamedTuple):
    """Some neighbouring columns, which one thread lines up."""

    columns: slice
    gapped: slice
    """The same columns, among those that have missing values."""
    codes: Array
    """Rows by columns, so that one read from memory fetches a row's bins."""


class Lineups:
    """For some ordered columns with a bin for each value."""

    def __init__(self, columns: Array, tables: SortedTables) -> None:
        self.binned = binned = [tables.binned[column] for column in columns]
        self.outcomes = outcomes = tables.outcomes
        self.widths = widths = tables.widths[columns]
        self.edges, self.offsets = tables.edges, tables.offsets[columns]
        self.gapped = np.flatnonzero([b.codes.max() for b in binned] == widths - 1)
        self.line_places = np.append(np.arange(len(columns)), self.gapped)
        """Each line's column, as an index into `binned`."""
        self._line_columns = columns[self.line_places]
        self.bin_bits = int(widths.max() - 1).bit_length()
        # Whole numbers of 32 or 64 bits have the fastest running totals by far.
        self.amounts, self._unit, self.zero = outcomes.y, 1.0, 0
        if not outcomes.labels:
            self._unit = grid_step(outcomes.amounts[0]) / 2  # divides the grid's own
            self.amounts = (outcomes.amounts[0] / self._unit).astype(np.int64)
            self.zero = 2**60  # so that no total is negative
        self._blocks = cache(self._in_blocks)

    def jobs(
        self, layout: Layout, nodes: Array, alone: bool
    ) -> Iterator[Callable[[], Lineup]]:
        """`alone` is whether no other columns have jobs on this level."""
        nodes = nodes[(-layout.sizes[nodes]).argsort(kind="stable")]
        sizes, columns = layout.sizes[nodes], len(self.binned)
        parts = batches(sizes, min(_JOB_CELLS // columns, _JOB_ROWS))
        # Halves need a second copy of the codes, which only a small table repays.
        halve = alone and len(parts) == 1 and len(self.amounts) <= _JOB_ROWS
        halve &= bool(sizes.sum() * columns >= _WORTH_HALVING)
        for part in parts:
            yield partial(self._line_up, self._blocks(1 + halve), layout, nodes[part])

    def sums(self, totals: Array, rows: Array) -> Array:
        if not self.outcomes.labels:
            totals = (totals - self.zero) * self._unit
        return self.outcomes.sums_of(totals, rows)

    def _line_up(self, blocks: list[_Block], layout: Layout, nodes: Array) -> Lineup:
        sizes = layout.sizes[nodes]
        lines = _Lines(self, layout.rows(nodes), sizes)
        run_all([partial(lines.fill, block) for block in blocks])
        sums = self.sums(lines.whole + self.zero, sizes)
        return Lineup(
            nodes,
            sizes,
            sums,
            self._line_columns,
            lines.totals,
            lines.values,
            self.sums,
        )

    def _in_blocks(self, count: int) -> list[_Block]:
        bounds = [at * len(self.binned) // count for at in range(count + 1)]
        return [
            _Block(
                slice(*ends),
                slice(*self.gapped.searchsorted(ends)),
                np.stack([c.codes for c in self.binned[slice(*ends)]]).T.copy(),
            )
            for ends in pairwise(bounds)
        ]


class _Lines:
    """The arrays of one lineup. Its nodes come in falling size."""

    def __init__(self, of: Lineups, rows: Array, sizes: Array) -> None:
        self._of, self._rows, self._sizes = of, rows, sizes
        self._ends = sizes.cumsum()
        self._starts = starts = self._ends - sizes
        self._amounts = amounts = of.amounts.take(rows)
        labels = of.outcomes.labels
        self.whole: Array = np.add.reduceat(
            amounts, starts, dtype=np.int32 if labels else np.int64
        )
        # A key packs the node, the bin, and the label or else the row's place in its
        # node, which gets no more bits than it needs.
        load_bits = np.ones_like(sizes) if labels else np.frexp(sizes - 1)[1]
        room = np.left_shift(1, load_bits + of.bin_bits, dtype=np.int64)
        dtype, bases = unsigned(int(room.sum() - 1).bit_length()), starts_of(room)
        if labels:
            self._shift = dtype(1)
            self._beside_bin = bases.astype(dtype).repeat(sizes) | amounts
        else:
            self._shift = load_bits.astype(dtype).repeat(sizes)
            self._beside_bin = spans(bases, sizes).astype(dtype)
            self._place_mask = (dtype(1) << self._shift) - dtype(1)
            self._first_row = starts.astype(dtype).repeat(sizes)
        gap_bins = of.widths[of.gapped, None] - 1
        self._first_gap_keys = ((gap_bins << load_bits) + bases).astype(dtype)

        self._keys = np.empty((len(of.binned), len(rows)), dtype)
        self.totals = np.empty((len(of.line_places), len(rows)), self.whole.dtype)
        self._gaps = np.zeros((len(of.line_places), len(sizes)), np.intp)
        """By lines and nodes, how many missing values come first."""

    def fill(self, block: _Block) -> None:
        keys, own = self._keys[block.columns], self.totals[block.columns]
        amounts, gap_starts = self._sort(block)
        amounts[0, 0] += self._of.zero
        totals = running_totals(amounts, self._starts, self.whole)
        # Where no cut may follow a row, its total gets the sign bit.
        tied = np.zeros(keys.shape, bool)
        np.equal(keys.ravel()[1:], keys.ravel()[:-1], out=tied.ravel()[:-1])
        tied[:, self._ends - 1] = False
        if tied.any():
            np.multiply(tied, np.iinfo(own.dtype).min, out=own, dtype=own.dtype)
            own |= totals
        else:
            own[:] = totals
        if len(gap_starts):
            self._add_second_lines(block, totals, gap_starts)

    def values(self, lines: Array, segments: Array, places: Array) -> Array:
        starts, columns = self._starts[segments], self._of.line_places[lines]
        within = (places - starts - self._gaps[lines, segments]) % self._sizes[segments]
        bins = self._keys[columns, starts + within] & 2**self._of.bin_bits - 1
        found: Array = self._of.edges[self._of.offsets[columns] + bins]
        return found

    def _sort(self, block: _Block) -> tuple[Array, Array]:
        """Leaves keys that end in the bin. Gives the amounts in their order and, for
        each column with missing values, where they start in each node."""
        keys = self._keys[block.columns]
        keys[:] = block.codes.take(self._rows, axis=0).T
        keys <<= self._shift
        keys |= self._beside_bin
        keys.sort()
        firsts = self._first_gap_keys[block.gapped]
        gap_starts = np.empty(firsts.shape, np.intp)
        for at, line in enumerate(self._of.gapped[block.gapped].tolist()):
            gap_starts[at] = self._keys[line].searchsorted(firsts[at])
        if self._of.outcomes.labels:
            amounts = np.bitwise_and(keys, 1, dtype=np.int32, casting="unsafe")
        else:
            places = keys & self._place_mask
            places += self._first_row
            amounts = self._amounts.take(places, mode="clip")  # faster than checking
        keys >>= self._shift
        return amounts, gap_starts

    def _add_second_lines(
        self, block: _Block, totals: Array, gap_starts: Array
    ) -> None:
        """They have the missing values first in each node, and no cut among those."""
        lines, first = self._of.gapped[block.gapped], len(self._keys)
        gaps, present = self._ends - gap_starts, gap_starts - self._starts
        self._gaps[first:][block.gapped] = gaps
        before = totals[lines[:, None] - block.columns.start, gap_starts - 1]
        in_gaps = (self.whole + self._of.zero - before).ravel()
        own = self.totals[block.columns if len(lines) == len(totals) else lines]
        moved = own.ravel()[~_second_of_runs(present, gaps)]
        moved += in_gaps.repeat(present.ravel())
        second = self.totals[first:][block.gapped].ravel()
        second.fill(-1)
        second[_second_of_runs(gaps, present)] = moved


def _second_of_runs(first: Array, second: Array) -> Array:
    """Runs of False and of True in turn, of these lengths."""
    lengths = np.empty((first.size, 2), np.intp)
    lengths[:, 0], lengths[:, 1] = first.ravel(), second.ravel()
    flags = np.zeros(lengths.size, bool)
    flags[1::2] = True
    return flags.repeat(lengths.ravel())
