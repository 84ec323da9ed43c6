"""Count tables, and all that the grower asks of whatever holds the rows."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from treecomp.learn.lineup import Lineup
from treecomp.learn.ragged import Array
from treecomp.learn.splits import Splits


class LabelRuns(NamedTuple):
    """Unweighted sums in short, for when most would be 0: the label of each row in order."""

    labels: Array
    ends: Array
    """Each entry's last row."""
    rows: Array
    """Each segment's number of rows."""


@dataclass(frozen=True, eq=False)
class Tally:
    """Count tables, end to end: a segment for each of some pairs of a node and a column.

    A segment has an entry for each bin with rows in it, in the order of the bins, so
    missing values come last. The columns of one tally are all ordered or all not.
    """

    node: Array
    column: Array
    sizes: Array
    """Each segment's number of entries."""
    bins: Array
    sums: Array | LabelRuns
    """Sums (see `outcomes`) by entries. Searching may overwrite them."""
    edges: Array
    offsets: Array
    """An entry's least value is `edges[offset + bin]`, with its segment's offset."""
    ordered: bool
    coarse: bool
    """Whether an entry may hold several distinct values."""

    def values(self, entries: Array, ahead: int = 0) -> Array:
        """The least value of one entry a segment, or of the bin so far ahead of it."""
        places = self.offsets + self.bins.take(entries, mode="clip") + ahead
        values: Array = self.edges.take(places, mode="clip")
        return values


class Level(NamedTuple):
    """The nodes at one depth."""

    sums: Array
    mixed: Array
    """Whether a node's rows differ in their target."""


class Searcher(Protocol):
    @property
    def needs_all(self) -> bool:
        """Whether every column's best split is needed, and not just the best of all."""

    def __call__(self, counted: Tally | Lineup) -> Splits: ...


class Counter(Protocol):
    """Holds the rows and knows which node each is at. Nodes count from 0 on each level.

    Tallies are handed to `search` as they are made, in any order and on any thread, so
    that a level's tables need never be in memory together.
    """

    @property
    def columns(self) -> int: ...

    @property
    def thorough(self) -> bool:
        """Whether `zoom` is cheap enough for every column that might win."""

    def roots(self) -> Level: ...

    def count(self, nodes: Array, wanted: Array, search: Searcher) -> list[Splits]:
        """Tally these nodes on the columns that `wanted` (columns by nodes) marks."""

    def zoom(self, cuts: Splits, search: Searcher) -> list[Splits]:
        """Tally each coarse cut's node and column again, with an entry for each value.

        Values below the cut's `low` may share an entry, as may those from `beyond` up,
        unless the counter is `thorough`.
        """

    def descend(self, splits: Splits) -> Level:
        """Send rows down these splits, which are in node order. Their branches, in that
        order, are the next level; all other nodes are done with."""


def has_several_labels(sums: Array, labels: int) -> Array:
    """A classification's `Level.mixed`."""
    several: Array = np.count_nonzero(sums[-labels:], axis=0) > 1
    return several
