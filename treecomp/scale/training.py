"""Training a tree on a table in a store."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from treecomp.feedback import note, progress
from treecomp.learn.criteria import LabelCriterion
from treecomp.learn.forest import Forest
from treecomp.learn.grow import Grower
from treecomp.learn.memory.features import prepare
from treecomp.learn.outcomes import Scaling, factors_for, step_for, target_scale
from treecomp.learn.prune.charges import prune_at, prune_by_leaf_cost, savings
from treecomp.learn.prune.pessimistic import prune_without_raising
from treecomp.learn.prune.validation import is_held_out, prune_by_held_out
from treecomp.learn.ragged import Array
from treecomp.learn.settings import ModelSettings
from treecomp.learn.summaries import Summaries, describe, label_summaries
from treecomp.learn.training import Trained, Training
from treecomp.scale.counter import MOST_OPEN_NODES, StoreCounter
from treecomp.scale.table import Block, Part, Roots, StoredTable


class StoreTraining(Training):
    """Its `table` is the sample, which only lends its columns and target."""

    def __init__(self, stored: StoredTable, settings: ModelSettings) -> None:
        self.stored, self.table, self.settings = stored, stored.features, settings
        self.scaling = _scaling(stored, settings)
        self.outcomes = self.scaling.empty()
        self.features = prepare(self.table.take(np.arange(1)))
        self.search = self._preset(self.scaling.factors, stored.rows)

    @property
    def scale(self) -> float:
        return self.scaling.scale

    def summaries(self, trained: Trained) -> Summaries:
        tree = trained.tree
        if trained.moments is not None:
            return describe(trained.moments[:, tree.origin], self.scale)
        assert isinstance(tree.criterion, LabelCriterion)
        return label_summaries(self.table, tree.criterion, tree.sums)

    def _grow_and_prune(self, explain: int | None, max_leaves: int | None) -> Trained:
        stored, settings, depth = self.stored, self.settings, self.settings.max_depth
        validates = settings.prune == "cost_complexity"
        levels = depth or 3 * math.log2(stored.rows)  # what noisy tables come to
        with progress("growing the tree", levels * (1 + validates)) as advance:

            def grower(roots: Roots, explain: int | None) -> Grower:
                counter = StoreCounter(stored, self.scaling, roots, depth, advance)
                return Grower(counter, self.search, depth, max_leaves, explain=explain)

            main = grower(stored.held_out.others, explain)
            tree = grown = main.grow()
            if settings.prune == "leaf_cost":
                tree = prune_by_leaf_cost(grown)
            elif settings.prune == "pessimistic":
                tree = prune_without_raising(grown, settings.confidence)
            elif validates and savings(grown).any():
                rows = partial(_rows, stored.held_out, settings.seed)
                trial = grower(partial(rows, False), 0).grow()
                tree = self._validated(grown, trial, partial(rows, True))
            elif validates:
                tree = prune_at(grown, 0)
        counter = main.counter
        assert isinstance(counter, StoreCounter)
        if counter.passed_over:
            note(
                f"{counter.passed_over:,} small nodes were not split, as a level splits"
                f" only its {MOST_OPEN_NODES:,} largest; model.max_depth would save time"
            )
        moments = np.concatenate(counter.moments, axis=1) if counter.moments else None
        return Trained(tree, None, main.rivals, grown.leaf_count, moments)

    def _validated(self, grown: Forest, trial: Forest, held: Roots) -> Forest:
        sums = self.stored.store.total(partial(_at_leaves, trial, held, self.scaling))
        rows = grown.criterion.rows
        share = 1 - rows(sums).sum() / rows(grown.sums)[0]
        return prune_by_held_out(grown, trial, sums, share)


def _rows(part: Part, seed: int, held: bool, block: Block) -> Array:
    """Of the rows outside `part`, those that judge the pruning, or else the others."""
    rows = part.others(block)
    return rows.compress(is_held_out(rows + block.start, seed) == held)


def _at_leaves(tree: Forest, chosen: Roots, scaling: Scaling, block: Block) -> Array:
    rows = chosen(block)
    leaves = tree.leaves(list(block.cells.values()), rows, np.zeros(len(rows), np.intp))
    outcomes = scaling.outcomes(*block.targets(rows)).with_squares()
    return outcomes.add_up(leaves, len(tree)).astype(outcomes.dtype)


def _scaling(stored: StoredTable, settings: ModelSettings) -> Scaling:
    sample, store = stored.sample, stored.store
    scaling = Scaling(len(sample.target.labels))
    if sample.weight is not None or settings.class_weight is not None:
        # Weights have a mean of 1, which class_weight keeps.
        scaling = replace(scaling, weight_step=step_for(stored.rows))
    if settings.class_weight is not None:
        sums = store.total(partial(_label_weights, stored.held_out, scaling))
        return replace(scaling, factors=factors_for(sums, sample.target, settings))
    if scaling.labels:
        return scaling
    scale = target_scale(np.array(stored.target_range))
    scaling = replace(scaling, scale=scale, shift=np.median(sample.y / scale))
    return replace(scaling, target_step=step_for(store.total(partial(_mass, scaling))))


def _label_weights(part: Part, scaling: Scaling, block: Block) -> Array:
    outcomes = scaling.outcomes(*block.targets(part.others(block)))
    sums = outcomes.add_up(np.zeros(len(outcomes.y), np.intp), 1)
    return sums[: scaling.labels, 0].astype(float)


def _mass(scaling: Scaling, block: Block) -> float:
    return scaling.mass(*block.targets(np.arange(len(block))))
