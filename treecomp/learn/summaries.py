"""What a node tells its reader: prediction, support, probabilities, spread and impurity."""

import sys
from typing import NamedTuple

import numpy as np

from treecomp.data.table import Table
from treecomp.ir.values import Label
from treecomp.learn.criteria import LabelCriterion
from treecomp.learn.forest import Forest
from treecomp.learn.memory.layout import Layout
from treecomp.learn.outcomes import target_scale
from treecomp.learn.ragged import Array, starts_of

# Logarithms, and weights in another unit, differ in their last digits. Files must not.
DECIMALS = 10
_SHARE_DECIMALS = 12


class Summaries(NamedTuple):
    """The fields of some IR nodes, in their order there."""

    prediction: list[Label]
    support: list[int]
    counts: list[tuple[int, ...]]
    probabilities: list[tuple[float, ...]]
    spread: list[float | None]
    impurity: list[float]


def label_summaries(table: Table, criterion: LabelCriterion, sums: Array) -> Summaries:
    counts = criterion.counts(sums)
    if table.weight is None:
        shares = counts / counts.sum(0)
    else:
        shares = (criterion.data_weights(sums) / criterion.size(sums)).round(
            _SHARE_DECIMALS
        )
    impurity = np.abs(criterion.loss(sums, sums) / criterion.weight(sums)).round(
        DECIMALS
    )
    labels = table.target.labels
    return Summaries(
        [labels[code] for code in criterion.label(sums).tolist()],
        counts.sum(0).tolist(),
        list(zip(*counts.tolist(), strict=True)),
        list(zip(*shares.tolist(), strict=True)),
        [None] * len(impurity),
        impurity.tolist(),
    )


def number_summaries(table: Table, rows: Array, sizes: Array) -> Summaries:
    """For each of some runs of rows."""
    scale = target_scale(table.y)
    return describe(_moments(table, scale, rows, sizes), scale)


def tree_summaries(table: Table, tree: Forest, layout: Layout) -> Summaries:
    if isinstance(tree.criterion, LabelCriterion):
        return label_summaries(table, tree.criterion, tree.sums)
    # Sums are rounded to one grid for the whole table, so means come from the rows.
    scale, leaves = target_scale(table.y), tree.width == 0
    grown, moments = tree.origin[leaves], np.empty((4, len(tree)))
    moments[:, leaves] = _moments(table, scale, layout.rows(grown), layout.sizes[grown])
    for inner, below, starts in tree.families():
        rows, weight, mean, scatter = moments[:, below]
        moments[:, inner] = pool(rows, weight, mean, scatter, starts)
    return describe(moments, scale)


def _moments(table: Table, scale: float, rows: Array, sizes: Array) -> Array:
    ones = np.ones(len(rows))
    weight = ones if table.weight is None else table.weight.take(rows)
    return pool(ones, weight, table.y.take(rows) / scale, 0 * ones, starts_of(sizes))


def pool(
    rows: Array, weight: Array, mean: Array, scatter: Array, starts: Array
) -> Array:
    """The same four figures for runs of parts; `scatter` sums squared deviations."""
    sizes, total = np.diff(starts, append=len(rows)), np.add.reduceat(weight, starts)
    pooled = np.add.reduceat(weight * mean, starts) / total
    # A run of equal values must give that very value back.
    pooled = pooled.clip(
        np.minimum.reduceat(mean, starts), np.maximum.reduceat(mean, starts)
    )
    scatter = scatter + weight * (mean - pooled.repeat(sizes)) ** 2
    rows, scatter = np.add.reduceat(rows, starts), np.add.reduceat(scatter, starts)
    return np.stack([rows, total, pooled, scatter])


def describe(moments: Array, scale: float) -> Summaries:
    """From the four figures of `pool`, of a target that was divided by `scale`."""
    rows, weight, mean, scatter = moments
    with np.errstate(over="ignore"):
        spread = np.sqrt(scatter / weight) * scale
        variance = (scatter / weight * scale * scale).clip(0, sys.float_info.max)
    return Summaries(
        (mean * scale + 0.0).tolist(),
        rows.astype(int).tolist(),
        [()] * len(rows),
        [()] * len(rows),
        spread.tolist(),
        variance.tolist(),
    )
