"""A table's columns made ready for counting in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from treecomp.data.table import Table
from treecomp.ir.columns import Column
from treecomp.ir.values import Number
from treecomp.learn.bins import (
    MOST_BINS,
    Bins,
    category_bins,
    quantile_bins,
    sampled_bins,
)
from treecomp.learn.ragged import Array, heads, runs, sorting_order
from treecomp.threads import run_all

EXACT_UP_TO = 100_000
"""In a table of up to this many rows, every split is the best there is."""
_LONG_COLUMN = 20_000  # on shorter ones, threads only wait for each other
_FEW_ROWS = 25_000  # up to here, lineups are as fast as a rough look and a second one


@dataclass(frozen=True, eq=False)
class Binned:
    bins: Bins
    codes: Array


def bins_holding(binned: Sequence[Binned], columns: Array, values: Array) -> Array:
    """For each of `columns`, which are sorted, the bins of some values (the last axis)."""
    found = np.empty(values.shape, np.intp)
    for column, run in runs(columns):
        edges = binned[column].bins.edges
        found[..., run] = edges[1:].searchsorted(values[..., run], "right")
    return found


@dataclass(frozen=True, eq=False)
class Feature:
    cells: Array
    """The table's cells; or their ranks, where doubles cannot hold them."""
    fine: Binned
    """A bin for each value, if the table is small enough to be searched in full."""
    rough: Binned
    """Few bins, for nodes with many rows. Often the same as `fine`."""
    ranked: Array | None = None

    def value(self, cell: float) -> Number:
        """The table's own cell for one of `cells`."""
        return cell if self.ranked is None else self.ranked[int(cell)]


def prepare(
    table: Table, most_bins: int | None = None, lined_up: bool = False
) -> list[Feature]:
    """With `most_bins`, or in a large table, bins alone choose the column to split.

    `lined_up` is whether the search can take lineups.
    """
    roughen = not lined_up or len(table) > _FEW_ROWS
    if most_bins is None and len(table) > EXACT_UP_TO:
        most_bins = MOST_BINS
    jobs = [
        partial(_prepare, column, table.cells[column.name], most_bins, roughen)
        for column in table.columns
    ]
    return run_all(jobs, len(table) * len(jobs) if len(table) > _LONG_COLUMN else 0)


def _prepare(
    column: Column, cells: Array, most_bins: int | None, roughen: bool
) -> Feature:
    ranked = None
    if cells.dtype == object:
        present = cells == cells
        ranked, ranks = np.unique(cells[present], return_inverse=True)
        cells = np.full(len(cells), np.nan)
        cells[present] = ranks
    cells = np.ascontiguousarray(cells)
    if not column.is_ordered:
        bins = category_bins(column)
    elif most_bins is not None:
        bins = sampled_bins(cells, most_bins)
    else:
        return Feature(cells, *_rank(cells, roughen), ranked)
    binned = Binned(bins, bins.encode(cells))
    return Feature(cells, binned, binned, ranked)


def _rank(cells: Array, roughen: bool) -> tuple[Binned, Binned]:
    """The fine and the rough bins, from one sort."""
    if np.isnan(cells).any():
        present = (cells == cells).nonzero()[0]
        order = present.take(sorting_order(cells.take(present)))
    else:
        order = sorting_order(cells)
    ascending = cells.take(order)
    distinct = heads(ascending)
    if distinct.all():
        bins = Bins(np.append(ascending, np.nan))
        ranks = np.arange(len(order), dtype=bins.dtype)
    else:
        bins = Bins(np.append(ascending[distinct], np.nan))
        ranks = distinct.cumsum(dtype=bins.dtype) - 1
    codes = np.full(len(cells), len(bins) - 1, bins.dtype)
    codes[order] = ranks
    fine = Binned(bins, codes)
    if not roughen or len(bins) <= MOST_BINS + 1:
        return fine, fine
    rough = quantile_bins(ascending)
    values_held = np.diff(bins.edges.searchsorted(rough.edges), append=len(bins))
    rough_of_fine = np.arange(len(rough), dtype=rough.dtype).repeat(values_held)
    return fine, Binned(rough, rough_of_fine.take(codes))
