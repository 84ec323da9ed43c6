"""Sharing out the rows of nodes among their children."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from treecomp.learn.counting import Level, has_several_labels
from treecomp.learn.memory.features import Feature, bins_holding
from treecomp.learn.memory.layout import Layout
from treecomp.learn.outcomes import Outcomes
from treecomp.learn.ragged import (
    Array,
    batches,
    pick,
    set_slices,
    sizes_of,
    spans,
    starts_of,
    unsigned,
)
from treecomp.learn.splits import Splits
from treecomp.threads import run_all

_JOB_ROWS = 2**17


def partition(
    layout: Layout, splits: Splits, features: Sequence[Feature], outcomes: Outcomes
) -> tuple[Layout, Level]:
    """The level below. Rows move within `layout.order`, and stay ascending in a node."""
    nodes, width = splits["node"], splits["width"]
    first, count = starts_of(width), int(width.sum())
    sizes, starts = np.empty(count, np.intp), np.empty(count, np.intp)
    sums: Array = np.empty((outcomes.height, count), outcomes.dtype)
    mixed = np.empty(count, bool)

    def share_out(which: Array) -> None:
        rows, held = layout.rows(nodes[which]), layout.sizes[nodes[which]]
        branch = _branches(features, splits, which, held, rows)
        children = met = spans(first[which], width[which])
        if len(children) == 2 * len(which):
            met = np.append(children[::2], children[1::2])
            rows, sizes[met] = _in_two(rows, branch, held)
        else:
            rows, sizes[met] = _by_child(rows, branch, held, width[which])
        ahead = layout.starts[nodes[which]] - starts_of(held)
        starts[children] = ahead.repeat(width[which]) + starts_of(sizes[children])
        set_slices(layout.order, starts[met], sizes[met], rows)
        sums[:, met], mixed[met] = level_of(outcomes, rows, sizes[met])

    by_column = splits["column"].argsort(kind="stable")
    moved = layout.sizes[nodes[by_column]]
    jobs = [partial(share_out, by_column[part]) for part in batches(moved, _JOB_ROWS)]
    run_all(jobs, int(moved.sum()))
    return Layout(layout.order, starts, sizes), Level(sums, mixed)


def level_of(outcomes: Outcomes, rows: Array, sizes: Array) -> Level:
    """From the nodes' rows, end to end."""
    sums = outcomes.take(rows).add_runs(sizes)
    if outcomes.labels:
        return Level(sums, has_several_labels(sums, outcomes.labels))
    y, starts = outcomes.y.take(rows), starts_of(sizes)
    return Level(sums, np.minimum.reduceat(y, starts) < np.maximum.reduceat(y, starts))


def _branches(
    features: Sequence[Feature], splits: Splits, which: Array, sizes: Array, rows: Array
) -> Array:
    columns, cells = splits["column"][which], [feature.cells for feature in features]
    if len(rows) < _JOB_ROWS // 4 or splits["listed"][which].any():
        return splits.branches(which, sizes, pick(cells, columns, sizes, rows, float))
    # Bins are quicker to fetch than cells, and settle all rows but those at the cut.
    binned = [feature.rough for feature in features]
    codes = pick([column.codes for column in binned], columns, sizes, rows, np.uint16)
    at_cut = bins_holding(binned, columns, splits["low"][which])
    at_cut = at_cut.astype(np.uint16).repeat(sizes)
    second: Array = codes > at_cut
    if (gap_first := splits["missing"][which] == 0).any():
        gap = np.array([len(column.bins) - 1 for column in binned])[columns]
        second &= codes != (gap * gap_first).astype(np.uint16).repeat(sizes)
    unsure = (codes == at_cut).nonzero()[0]
    sizes = sizes_of(unsure, sizes)
    values = pick(cells, columns, sizes, rows.take(unsure), float)
    second[unsure] = splits.branches(which, sizes, values)
    return second


def _in_two(rows: Array, branch: Array, sizes: Array) -> tuple[Array, Array]:
    """The rows of all first children and then of all second ones, and their sizes."""
    second = branch.astype(bool, copy=False)
    places = (~second).nonzero()[0], second.nonzero()[0]
    moved, firsts = np.empty_like(rows), sizes_of(places[0], sizes)
    rows.take(places[0], out=moved[: len(places[0])], mode="clip")
    rows.take(places[1], out=moved[len(places[0]) :], mode="clip")
    return moved, np.append(firsts, sizes - firsts)


def _by_child(
    rows: Array, branch: Array, sizes: Array, width: Array
) -> tuple[Array, Array]:
    """The rows child after child, and the children's sizes."""
    row_bits, children = int(rows.max()).bit_length(), int(width.sum())
    dtype = unsigned(children.bit_length() + row_bits)
    keys = branch.astype(dtype)
    keys += starts_of(width).astype(dtype).repeat(sizes)
    keys <<= row_bits
    keys |= rows.astype(dtype, copy=False)
    keys.sort()
    bounds = keys.searchsorted(np.arange(children + 1, dtype=dtype) << row_bits)
    keys &= 2**row_bits - 1
    return keys.astype(np.intp, copy=False), np.diff(bounds)
