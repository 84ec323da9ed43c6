"""From the arrays of a pruned tree to the IR's tree."""

import sys
from collections.abc import Mapping

import numpy as np

from treecomp.ir.conditions import Condition
from treecomp.ir.tree import Branch, Candidate, Node, Tree
from treecomp.learn.conditions import branch_conditions
from treecomp.learn.criteria import LabelCriterion
from treecomp.learn.forest import Forest
from treecomp.learn.ragged import Array, first_greatest, starts_of
from treecomp.learn.splits import Splits
from treecomp.learn.summaries import (
    DECIMALS,
    Summaries,
    label_summaries,
    number_summaries,
)
from treecomp.learn.training import Trained, Training

# Unless all is to be explained, rivals must cost little time and little room in the file.
_MOST_RIVALS = 9
_MOST_ROWS_SHOWN = 2_000
_MOST_BRANCHES_SHOWN = 12


class Exporter:
    def __init__(self, training: Training, trained: Trained, in_full: bool) -> None:
        self.training, self.table, self.in_full = training, training.table, in_full
        self.tree: Forest = trained.tree
        self.layout = trained.layout
        self.rivals: Mapping[int, Splits] = trained.rivals
        self.criterion = self.tree.criterion
        self.weights = self.criterion.weight(self.tree.sums)
        self.summaries = training.summaries(trained)

    def export(self) -> Tree:
        tree, inner = self.tree, self.tree.width.nonzero()[0]
        conditions: list[Condition | None] = [None]
        candidates: list[tuple[Candidate, ...]] = [()] * len(tree)
        for node, largest, grown in zip(
            inner.tolist(),
            tree.largest[inner].tolist(),
            tree.origin[inner].tolist(),
            strict=True,
        ):
            conditions += (tests := self._conditions(tree.splits, node, largest))
            if grown in self.rivals:
                candidates[node] = self._candidates(node, tests)
        places = tree.depth_first()
        parents = [None, *places[tree.parent[1:]].tolist()]
        fields = parents, conditions, *self.summaries, self._gains(), candidates
        nodes = list(map(Node, *fields, strict=True))
        in_order = map(nodes.__getitem__, places.argsort().tolist())
        return Tree(self.training.criterion_name, tuple(in_order))

    def _conditions(self, splits: Splits, index: int, largest: int) -> list[Condition]:
        at = splits.plain[index][0]
        column, feature = self.table.columns[at], self.training.features[at]
        return branch_conditions(splits, index, column, feature, largest)

    def _gains(self) -> list[float]:
        tree, inner = self.tree, self.tree.width > 0
        parents = tree.sums[:, tree.parent[1:]]
        after = self.criterion.loss(tree.sums[:, 1:], parents)
        gain = np.zeros(len(tree))
        gain[inner] = self.criterion.loss(tree.sums, tree.sums)[inner]
        gain[inner] -= np.add.reduceat(after, tree.first[inner] - 1)
        return self._as_shown(gain / self.weights)

    def _as_shown(self, gains: Array) -> list[float]:
        """In the target's own unit, or rounded to what every machine agrees on."""
        gains = gains.clip(0) + 0.0
        if isinstance(self.criterion, LabelCriterion):
            return list(gains.round(DECIMALS).tolist())
        scale = self.training.scale
        with np.errstate(over="ignore"):
            gains = gains * scale * scale
        return list(gains.clip(0, sys.float_info.max).tolist())

    def _candidates(self, node: int, tests: list[Condition]) -> tuple[Candidate, ...]:
        offers, winner = self.rivals[self.tree.origin[node]], self.tree.splits.take(
            np.array([node])
        )
        offers = offers.where(
            (offers["column"] != winner["column"]) & (offers["gain"] > -np.inf)
        )
        offers = Splits.join([winner, offers])
        gains = scores = self._as_shown(offers["gain"] / self.weights[node])
        if self.training.search.needs_rivals:
            scores = self._as_shown(offers["score"])
        columns = offers["column"].tolist()
        ranked = sorted(range(1, len(offers)), key=lambda i: (-scores[i], columns[i]))
        best_of_column: dict[int, int] = {}
        for index in ranked:
            best_of_column.setdefault(columns[index], index)
        ranked = [*best_of_column.values()]
        ranked = ranked if self.in_full else ranked[:_MOST_RIVALS]
        branches = self._tried(node, offers, ranked)
        branches[0] = _branches(tests, self.summaries, self.tree.first[node])
        return tuple(
            Candidate(
                self.table.columns[columns[i]].name,
                gains[i],
                scores[i],
                branches.get(i, ()),
            )
            for i in (0, *ranked)
        )

    def _tried(
        self, node: int, offers: Splits, ranked: list[int]
    ) -> dict[int, tuple[Branch, ...]]:
        """The branches that losing offers would have had."""
        small = self.summaries.support[node] <= _MOST_ROWS_SHOWN
        cheap = small & (offers["width"] <= _MOST_BRANCHES_SHOWN)
        shown = (offers["coarse"] == 0) & (cheap | self.in_full)
        ranked = [index for index in ranked if shown[index]]
        if not ranked or self.layout is None:
            return {}
        rows = self.layout.rows(self.tree.origin[[node]])
        which, sizes = np.array(ranked), np.full(len(ranked), len(rows))
        cells = [self.training.cells[c].take(rows) for c in offers["column"][which]]
        width, rows = offers["width"][which], np.tile(rows, len(ranked))
        slots = offers.branches(which, sizes, np.concatenate(cells, dtype=float))
        slots = slots + starts_of(width).repeat(sizes)
        sums = self.training.outcomes.take(rows).add_up(slots, width.sum())
        if isinstance(self.criterion, LabelCriterion):
            summaries = label_summaries(self.table, self.criterion, sums)
        else:
            rows = rows[slots.argsort(kind="stable")]
            summaries = number_summaries(self.table, rows, np.bincount(slots))
        largest = first_greatest(self.criterion.size(sums), width)
        return {
            index: _branches(
                self._conditions(offers, index, big - start), summaries, start
            )
            for index, start, big in zip(
                ranked, starts_of(width).tolist(), largest.tolist(), strict=True
            )
        }


def _branches(
    tests: list[Condition], summaries: Summaries, first: int
) -> tuple[Branch, ...]:
    return tuple(
        Branch(
            test, summaries.support[at], summaries.counts[at], summaries.impurity[at]
        )
        for at, test in enumerate(tests, first)
    )
