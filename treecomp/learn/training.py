"""The algorithms as presets of the one grower, and training a tree on a table in memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from treecomp.data.table import Table
from treecomp.ir.columns import Column
from treecomp.learn.criteria import Criterion, Entropy, Gini, SquaredError
from treecomp.learn.forest import Forest
from treecomp.learn.gain_ratio import GainRatioSearch
from treecomp.learn.grow import Grower
from treecomp.learn.memory.counter import MemoryCounter
from treecomp.learn.memory.features import prepare
from treecomp.learn.memory.layout import Layout
from treecomp.learn.outcomes import label_factors, outcomes_of, target_scale
from treecomp.learn.prune.budget import prune_to_size, room
from treecomp.learn.prune.charges import prune_by_leaf_cost, savings
from treecomp.learn.prune.pessimistic import PessimisticPruner
from treecomp.learn.prune.validation import prune_by_validation
from treecomp.learn.ragged import Array
from treecomp.learn.search import Search
from treecomp.learn.settings import ModelSettings
from treecomp.learn.splits import Splits
from treecomp.learn.summaries import Summaries, tree_summaries

_CRITERION_NAMES = {"id3": "entropy", "c45": "gain ratio", "cart": "gini"}
_MANY_CATEGORIES = 0.3  # for each row


class Trained(NamedTuple):
    tree: Forest
    layout: Layout | None
    """None where the rows are not in memory."""
    rivals: dict[int, Splits]
    """Both go by the tree's `origin`."""
    grown_leaves: int
    moments: Array | None = None
    """For regression with no layout: each grown node's, as `summaries.pool` has them."""


class Training:
    def __init__(self, table: Table, settings: ModelSettings) -> None:
        self.table, self.settings = table, settings
        factors = label_factors(table, settings)
        self.outcomes = outcomes_of(table, factors)
        self.search = self._preset(factors, len(table))
        lined_up = self.outcomes.has_one_total and not self.search.needs_rivals
        self.features = prepare(table, lined_up=lined_up)
        self.cells = [feature.cells for feature in self.features]

    @property
    def scale(self) -> float:
        """What a regression's target is divided by."""
        return target_scale(self.table.y)

    def summaries(self, trained: Trained) -> Summaries:
        assert trained.layout
        return tree_summaries(self.table, trained.tree, trained.layout)

    def _preset(self, factors: Array | None, rows: int) -> Search:
        algorithm, least = self.settings.algorithm, self.settings.min_samples_leaf
        labels = self.outcomes.labels
        if algorithm == "c45":
            many = _with_many_categories(self.table.columns, rows)
            return GainRatioSearch(Entropy(labels, factors), True, least, many)
        criterion: Criterion = (Entropy if algorithm == "id3" else Gini)(
            labels, factors
        )
        if not labels:
            criterion = SquaredError(weighted=len(self.outcomes.amounts) > 1)
        return Search(criterion, multiway=algorithm == "id3", least=least)

    @property
    def criterion_name(self) -> str:
        if not self.outcomes.labels:
            return "squared error"
        return _CRITERION_NAMES[self.settings.algorithm]

    def train(self, explain: int | None) -> Trained:
        trained, most = self._grow_and_prune(explain, None), self.settings.max_rules
        if most is None:
            return trained
        tree = trained.tree
        options = [trained]
        if ((tree.width > room(tree, most)) & (room(tree, most) > 1)).any():
            # A split has more branches than fit, where a narrower one might.
            options.append(self._grow_and_prune(explain, most))
        fitting = [o._replace(tree=prune_to_size(o.tree, most)) for o in options]
        return max(fitting, key=lambda o: (savings(o.tree).sum(), -o.tree.leaf_count))

    def _grow_and_prune(self, explain: int | None, max_leaves: int | None) -> Trained:
        def grower(counter: MemoryCounter, explain: int | None = 0) -> Grower:
            depth = self.settings.max_depth
            return Grower(counter, self.search, depth, max_leaves, explain=explain)

        def grow_folds(roots: Sequence[Array]) -> Forest:
            return grower(MemoryCounter(self.features, self.outcomes, roots)).grow()

        counter = MemoryCounter(
            self.features, self.outcomes, [np.arange(len(self.table))]
        )
        main = grower(counter, explain)
        tree = grown = main.grow()
        layout, rivals, rows = (
            counter.grown_layout(),
            main.rivals,
            (self.cells, self.outcomes),
        )
        if self.settings.prune == "leaf_cost":
            tree = prune_by_leaf_cost(grown)
        elif self.settings.prune == "cost_complexity":
            tree = prune_by_validation(grown, grow_folds, *rows, self.settings.seed)
        elif self.settings.prune == "pessimistic":
            pruner = PessimisticPruner(grown, layout, *rows, self.settings.confidence)
            tree = pruner.prune()
            rivals = {node: rivals[node] for node in rivals if not pruner.changed[node]}
        return Trained(tree, layout, rivals, grown.leaf_count)


def _with_many_categories(columns: Sequence[Column], rows: int) -> tuple[int, ...]:
    """None, if all columns have many."""
    many = [len(column.categories) >= _MANY_CATEGORIES * rows for column in columns]
    return () if all(many) else tuple(np.flatnonzero(many).tolist())
