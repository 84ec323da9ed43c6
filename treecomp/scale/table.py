"""A typed and binned table whose rows stay in a store."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from treecomp.data.table import Table
from treecomp.ir.cells import Mask
from treecomp.learn.bins import Bins
from treecomp.learn.lots import lots
from treecomp.learn.ragged import Array
from treecomp.scale.store import Store


@dataclass(frozen=True, eq=False)
class Block:
    start: int
    """The position of its first row in the table."""
    cells: dict[str, Array]
    """The features' in order, and then those that only overrides test."""
    codes: Array
    """Bins, features by rows."""
    y: Array
    weight: Array | None
    unit: float
    """The mean weight of the table."""
    nodes: Array
    """Each row's node, or -1, as `routing` last left it."""
    mark: Array
    """The tree and the depth that `nodes` are of."""

    def __len__(self) -> int:
        return len(self.y)

    @property
    def positions(self) -> Array:
        return np.arange(self.start, self.start + len(self))

    def targets(self, rows: Array) -> tuple[Array, Array | None]:
        """These rows' targets, and their weights at a mean of 1."""
        weight = None if self.weight is None else self.weight.take(rows) / self.unit
        return self.y.take(rows), weight

    def as_table(self, like: Table, rows: Array) -> Table:
        """Some rows, in ascending order, under the columns of `like`."""
        cells, (y, weight) = self.cells, self.targets(rows)
        if len(rows) < len(self):
            cells = {name: column.take(rows) for name, column in cells.items()}
        return replace(like, cells=cells, y=y, weight=weight)


Roots = Callable[[Block], Array]
"""Gives the rows of a block that a tree is for."""


def described(table: Table) -> Table:
    """The table without its rows."""
    return table.take(np.arange(0))


class Part(NamedTuple):
    """The rows whose lot is from `low` up to `high`."""

    seed: int = 0
    low: float = 0
    high: float = 0

    def holds(self, positions: Array) -> Mask:
        if self.low == self.high:
            return np.zeros(len(positions), bool)
        drawn = lots(positions, self.seed, "evaluation")
        return (drawn >= self.low) & (drawn < self.high)

    def others(self, block: Block) -> Array:
        """The block's rows that are not in this part."""
        return (~self.holds(block.positions)).nonzero()[0]


@dataclass(frozen=True, eq=False)
class StoredTable:
    store: Store
    rows: int
    """With those that are held out."""
    sample: Table
    """Some of the rows. Its columns, target and provenance describe them all."""
    sampled: Array
    """Their positions."""
    shares: Array
    """The part of each label's rows that they are."""
    bins: tuple[Bins, ...]
    """One for each feature. The sample's further columns are for overrides."""
    target_range: tuple[float, float]
    """For regression."""
    held_out: Part = Part()
    """Rows that learning leaves alone."""

    @property
    def features(self) -> Table:
        """The sample, with only the columns that learning may test."""
        return replace(self.sample, columns=self.sample.columns[: len(self.bins)])

    def without(self, part: Part) -> StoredTable:
        kept = (~part.holds(self.sampled)).nonzero()[0]
        sample, sampled = self.sample.take(kept), self.sampled[kept]
        return replace(self, sample=sample, sampled=sampled, held_out=part)
