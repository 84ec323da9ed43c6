"""The bins that a table would get in memory, from its values counted block by block."""

from dataclasses import dataclass, replace

import numpy as np

from treecomp.learn.bins import MOST_BINS, value_sample
from treecomp.learn.ragged import Array, heads, starts_of

_MOST_VALUES = 2**16
_MOST_ROWS = 2**22


@dataclass(frozen=True, eq=False)
class Values:
    """Distinct numbers, ascending, with their rows. Too many merge with neighbours."""

    values: Array
    rows: Array
    inexact: bool = False
    """Whether the column has values that no double holds, and so can have no bins."""

    @staticmethod
    def of(cells: Array) -> Values:
        return Values(*np.unique(cells[cells == cells], return_counts=True))

    @staticmethod
    def sampled(cells: Array, rows: int) -> Values:
        """A block's part in the sample of a column of so many `rows`."""
        if cells.dtype == object:
            return replace(Values.of(np.zeros(0)), inexact=True)
        return Values.of(value_sample(cells, rows, MOST_BINS))

    def __add__(self, other: Values) -> Values:
        if self.inexact or other.inexact:
            return self if self.inexact else other
        values = np.append(self.values, other.values)
        order = values.argsort(kind="stable")
        joined = Values(values[order], np.append(self.rows, other.rows)[order])
        joined = joined._merged(joined.values)
        if len(joined.values) <= _MOST_VALUES:
            return joined
        share = 2 * joined.rows.sum() // _MOST_VALUES
        return joined._merged(starts_of(joined.rows) // share)

    def _merged(self, keys: Array) -> Values:
        firsts = heads(keys).nonzero()[0]
        return Values(self.values[firsts], np.add.reduceat(self.rows, firsts))

    def ascending(self) -> Array:
        """The cells; if they are very many, fewer in the same proportions."""
        thinning = max(self.rows.sum() / _MOST_ROWS, 1)
        return self.values.repeat(np.ceil(self.rows / thinning).astype(np.intp))
