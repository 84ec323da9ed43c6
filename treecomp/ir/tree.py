"""The optional record of the tree behind the rules: its shape, and why each split won."""

from dataclasses import dataclass
from typing import NamedTuple

from treecomp.ir.conditions import Condition
from treecomp.ir.values import Label


@dataclass(frozen=True)
class Branch:
    """One branch of a split that was considered."""

    condition: Condition
    support: int
    counts: tuple[int, ...]
    impurity: float


@dataclass(frozen=True)
class Candidate:
    """One column's best split at a node; for a loser, maybe only of a sample of its cuts."""

    column: str
    gain: float
    """The fall in impurity."""
    score: float
    """What splits are ranked by: the gain itself, or C4.5's gain ratio."""
    branches: tuple[Branch, ...] = ()


class Node(NamedTuple):
    """A node. The fields that it shares with `Rule` mean the same."""

    parent: int | None
    """An index into `Tree.nodes`; None at the root."""
    condition: Condition | None
    """What leads here from the parent. Siblings share out their column's domain."""
    prediction: Label
    support: int = 0
    counts: tuple[int, ...] = ()
    probabilities: tuple[float, ...] = ()
    spread: float | None = None
    impurity: float = 0.0
    gain: float = 0.0
    """The fall in impurity that this node's split brings; 0 at a leaf."""
    candidates: tuple[Candidate, ...] = ()
    """The winner, then its rivals from best to worst. Kept for the top splits only."""


@dataclass(frozen=True)
class Tree:
    criterion: str
    """"entropy", "gain ratio", "gini" or "squared error"."""
    nodes: tuple[Node, ...]
    """In depth-first order. The n-th leaf is the rule with id n."""

    def children(self) -> list[list[int]]:
        """For each node, the indexes of its children."""
        children: list[list[int]] = [[] for _ in self.nodes]
        for index, node in enumerate(self.nodes):
            if node.parent is not None:
                children[node.parent].append(index)
        return children

    def depths(self) -> list[int]:
        depths: list[int] = []
        for node in self.nodes:
            depths.append(0 if node.parent is None else depths[node.parent] + 1)
        return depths

    def rule_ids(self) -> dict[int, int]:
        """Each leaf's index, with the id of its rule."""
        inner = {node.parent for node in self.nodes}
        leaves = [index for index in range(len(self.nodes)) if index not in inner]
        return {index: rule_id for rule_id, index in enumerate(leaves, start=1)}
