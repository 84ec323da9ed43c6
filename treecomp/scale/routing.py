"""Finding the node that each row of a block has reached in a growing tree."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from treecomp.learn.bins import Bins
from treecomp.learn.ragged import Array, heads, pick, slices, starts_of
from treecomp.learn.splits import Splits
from treecomp.scale.table import Block, Roots

_DONE, _UNSURE = -1, -2


class Step(NamedTuple):
    """From one level to the next."""

    nodes: int
    """On the upper level."""
    splits: Splits


@dataclass(frozen=True, eq=False)
class Router:
    """Starts from where it left a block's rows, or from the root if that is forgotten."""

    tree: int
    """Tells this tree from the others that are grown on the same blocks."""
    roots: Roots
    bins: Sequence[Bins]
    steps: Sequence[Step]
    _signposts: dict[int, _Signposts] = field(default_factory=dict)

    def __call__(self, block: Block) -> tuple[Array, Array]:
        """The rows that reach the last level, and their nodes there."""
        tree, depth = block.mark.tolist()
        if tree == self.tree:
            rows = (block.nodes >= 0).nonzero()[0]
            nodes = block.nodes.take(rows) if len(rows) < len(block) else block.nodes
            if depth == len(self.steps):
                return rows, nodes
        else:
            rows, depth = self.roots(block), 0
            nodes = np.zeros(len(rows), np.int32)
        for level in range(depth, len(self.steps)):
            if level not in self._signposts:
                self._signposts[level] = _Signposts(self.steps[level], self.bins)
            nodes = self._signposts[level].follow(block, rows, nodes)
            if not (moving := nodes != _DONE).all():
                rows, nodes = rows.compress(moving), nodes.compress(moving)
        block.mark[:] = _DONE
        if len(rows) < len(block):
            block.nodes[:] = _DONE
        block.nodes[rows if len(rows) < len(block) else slice(None)] = nodes
        block.mark[:] = self.tree, len(self.steps)
        return rows, nodes


class _Signposts:
    """For each node, the child that each bin of its column leads to."""

    def __init__(self, step: Step, bins: Sequence[Bins]) -> None:
        self.splits = splits = step.splits
        self.first = starts_of(splits["width"])
        widths = np.array([len(column) for column in bins])
        sizes, starts = widths[splits["column"]], starts_of(widths)[splits["column"]]
        low, high = (
            splits.branches(
                np.arange(len(splits)),
                sizes,
                slices(np.concatenate(end), starts, sizes),
            )
            for end in zip(*map(_ends, bins), strict=True)
        )
        child = np.where(low == high, self.first.repeat(sizes) + low, _UNSURE)
        # A node with no split looks up the first column, whose bins all lead nowhere.
        self.child = np.append(np.full(widths[0], _DONE), child).astype(np.int32)
        self.column, self.start, self.split = np.zeros((3, step.nodes), np.intp)
        self.column[splits["node"]] = splits["column"]
        self.start[splits["node"]] = starts_of(sizes) + widths[0]
        self.split[splits["node"]] = np.arange(len(splits))

    def follow(self, block: Block, rows: Array, nodes: Array) -> Array:
        nodes = nodes.astype(np.intp)
        places = (self.column * len(block)).take(nodes)
        places += rows
        codes = block.codes.take(places)
        places = self.start.take(nodes)
        places += codes
        children = self.child.take(places)
        if len(unsure := (children == _UNSURE).nonzero()[0]):
            # The cut lies within these rows' bin, so their own values decide.
            unsure = unsure[nodes[unsure].argsort()]
            split = self.split[nodes[unsure]]
            firsts = heads(split).nonzero()[0]
            which, sizes = split[firsts], np.diff(firsts, append=len(split))
            cells, columns = list(block.cells.values()), self.splits["column"][which]
            values = pick(cells, columns, sizes, rows[unsure], float)
            branches = self.splits.branches(which, sizes, values)
            children[unsure] = self.first[split] + branches
        return children


def _ends(bins: Bins) -> tuple[Array, Array]:
    """The least and the greatest cell that each bin can hold."""
    if not bins.ordered:
        return (np.arange(len(bins), dtype=float),) * 2
    if not bins.coarse:
        return bins.edges, bins.edges
    below_next = np.nextafter(bins.edges[1:-1], -np.inf)
    return bins.edges, np.append(below_next, [np.inf, np.nan])
