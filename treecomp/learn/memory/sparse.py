"""Count tables made by sorting: the fast way where bins outnumber a node's rows."""

from collections.abc import Sequence

import numpy as np

from treecomp.learn.counting import LabelRuns, Tally
from treecomp.learn.memory.features import Binned
from treecomp.learn.memory.layout import Layout
from treecomp.learn.outcomes import Outcomes
from treecomp.learn.ragged import (
    Array,
    heads,
    owners,
    pick,
    sizes_of,
    starts_of,
    unsigned,
)

_MANY_LABELS = 5


class SortedTables:
    def __init__(self, binned: Sequence[Binned], outcomes: Outcomes) -> None:
        self.binned, self.outcomes = binned, outcomes
        self.codes = [column.codes for column in binned]
        self.widths = np.array([len(column.bins) for column in binned], np.intp)
        self.offsets = starts_of(self.widths)
        self.edges = np.concatenate([[], *(column.bins.edges for column in binned)])

    def sums_a_row(self, ordered: bool) -> int:
        """About how many numbers a tally holds for each row."""
        return _MANY_LABELS if self._lists_labels(ordered) else self.outcomes.height

    def _lists_labels(self, ordered: bool) -> bool:
        plain = ordered and not self.outcomes.amounts
        return plain and self.outcomes.labels >= _MANY_LABELS

    def tally(self, layout: Layout, columns: Array, nodes: Array) -> Tally:
        """For pairs of a column and a node; the columns must be of one kind."""
        rows, sizes = layout.rows(nodes), layout.sizes[nodes]
        # One sort of plain numbers does it all: a key packs the pair, the bin, and the
        # label if that is all there is to add up, or else the row.
        outcomes = self.outcomes
        load = rows if outcomes.amounts else outcomes.y.take(rows)
        load_bits = _bits(len(outcomes.y) if outcomes.amounts else outcomes.labels)
        bin_bits = _bits(int(self.widths[columns].max()))
        dtype = unsigned(_bits(len(nodes)) + bin_bits + load_bits)
        keys = pick(self.codes, columns, sizes, rows, dtype)
        keys |= (np.arange(len(nodes), dtype=dtype) << bin_bits).repeat(sizes)
        keys <<= load_bits
        keys |= load.astype(dtype, copy=False)
        keys.sort()
        load = keys & (2**load_bits - 1)
        keys >>= load_bits
        if outcomes.amounts:
            outcomes = outcomes.take(load)
        else:
            outcomes = Outcomes(load, outcomes.labels)
        bins = self.binned[columns[0]].bins
        firsts = heads(keys).nonzero()[0]
        sums: Array | LabelRuns
        if self._lists_labels(bins.ordered):
            ends = np.append(firsts[1:], len(keys)) - 1
            sums = LabelRuns(load.astype(self.outcomes.y.dtype), ends, sizes)
        elif len(firsts) == len(keys):
            sums = outcomes.one_by_one()
        else:
            entry = owners(np.diff(firsts, append=len(keys)))
            sums = outcomes.add_up(entry, len(firsts))
        if len(firsts) < len(keys):
            keys = keys.take(firsts)
            sizes = sizes_of(firsts, sizes)
        keys &= 2**bin_bits - 1
        values = self.edges, self.offsets[columns]
        return Tally(
            nodes, columns, sizes, keys, sums, *values, bins.ordered, bins.coarse
        )


def _bits(count: int) -> int:
    """How many it takes to number this many things."""
    return int(count - 1).bit_length()
