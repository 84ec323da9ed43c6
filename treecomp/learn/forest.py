"""Grown trees as flat arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from treecomp.learn.criteria import Criterion
from treecomp.learn.ragged import (
    Array,
    first_greatest,
    heads,
    owners,
    pick,
    spans,
    starts_of,
)
from treecomp.learn.splits import Splits


@dataclass(frozen=True, eq=False)
class Forest:
    """One or more trees. Nodes are numbered level by level, from the roots in order."""

    criterion: Criterion
    trees: int
    sums: Array
    """Sums (see `outcomes`) by nodes."""
    splits: Splits
    """One for each node; a leaf's has the width 0."""
    origin: Array
    """Each node's number in the forest as it was grown."""

    def __len__(self) -> int:
        return len(self.splits)

    @cached_property
    def width(self) -> Array:
        return self.splits["width"].astype(np.intp)

    @cached_property
    def first(self) -> Array:
        """Each node's first child; its other children follow."""
        return starts_of(self.width) + self.trees

    @cached_property
    def parent(self) -> Array:
        """-1 at a root."""
        return np.append(np.full(self.trees, -1), owners(self.width))

    @cached_property
    def levels(self) -> list[slice]:
        levels = [slice(0, self.trees)]
        while (start := levels[-1].stop) < len(self):
            levels.append(slice(start, start + int(self.width[levels[-1]].sum())))
        return levels

    @cached_property
    def largest(self) -> Array:
        """The branch that takes what a node never had in training."""
        largest, inner = np.zeros(len(self), np.intp), self.width > 0
        sizes = self.criterion.size(self.sums)[self.trees :]
        child = first_greatest(sizes, self.width[inner]) + self.trees
        largest[inner] = child - self.first[inner]
        return largest

    @property
    def leaf_count(self) -> int:
        return int(np.count_nonzero(self.width == 0))

    def families(self) -> Iterator[tuple[Array, slice, Array]]:
        """From the deepest up: a level's inner nodes, the level below, and where each
        node's children start within that."""
        for level, below in zip(self.levels[-2::-1], self.levels[::-1], strict=False):
            inner = self.width[level].nonzero()[0] + level.start
            yield inner, below, self.first[inner] - below.start

    def depth_first(self) -> Array:
        """Each node's place in its tree, if it comes just before all that is below it."""
        # A node follows its parent, its earlier siblings and all that is below those.
        sizes = np.ones(len(self), np.intp)
        for inner, below, starts in self.families():
            sizes[inner] += np.add.reduceat(sizes[below], starts)
        ahead, places = starts_of(sizes), np.zeros(len(self), np.intp)
        for level in self.levels[1:]:
            parent = self.parent[level]
            places[level] = (
                places[parent] + 1 + ahead[level] - ahead[self.first[parent]]
            )
        return places

    def children(self, nodes: Array) -> Array:
        return spans(self.first[nodes], self.width[nodes])

    def pruned(self, keep: Array, source: Array | None = None) -> Forest:
        """Without the splits that `keep` leaves out, and all that is below them.

        With `source`, each node has that node's split and children in place of its own.
        """
        source = np.arange(len(self)) if source is None else source
        levels = [np.arange(self.trees)]
        while len(nodes := levels[-1]):
            levels.append(self.children(source[nodes[keep[nodes]]]))
        nodes = np.concatenate(levels)
        with_blank = Splits.join([self.splits, Splits.blank(1)])
        splits = with_blank.take(np.where(keep[nodes], source[nodes], len(self)))
        sums = self.sums.take(nodes, axis=1)
        return Forest(self.criterion, self.trees, sums, splits, self.origin[nodes])

    def step(self, cells: Sequence[Array], rows: Array, nodes: Array) -> Array:
        """The child that each row goes to from its inner node."""
        order = (self.splits["column"][nodes] * np.intp(len(self)) + nodes).argsort()
        nodes = nodes.take(order)
        firsts = heads(nodes).nonzero()[0]
        which, sizes = nodes[firsts], np.diff(firsts, append=len(nodes))
        columns = self.splits["column"][which]
        values = pick(cells, columns, sizes, rows.take(order), float)
        branch = self.splits.branches(which, sizes, values)
        children: Array = np.empty_like(nodes)
        children[order] = self.first[nodes] + np.where(
            branch < 0, self.largest[nodes], branch
        )
        return children

    def leaves(self, cells: Sequence[Array], rows: Array, nodes: Array) -> Array:
        """The leaf that each row reaches from its node. `cells` has each column's."""
        nodes, moving = nodes.copy(), np.arange(len(nodes))
        while len(moving := moving[self.width[nodes[moving]] > 0]):
            nodes[moving] = self.step(cells, rows[moving], nodes[moving])
        return nodes

    def add_upwards(self, at_leaves: Array) -> Array:
        """Fill in each inner node (the last axis) with the total of its leaves."""
        for inner, below, starts in self.families():
            at_leaves[..., inner] = np.add.reduceat(at_leaves[..., below], starts, -1)
        return at_leaves
