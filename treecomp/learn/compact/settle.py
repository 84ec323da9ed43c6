"""Settle a list on the table's own rows, all of them and no others.

The search saw a sample, and made-up rows. Here thresholds move to their exact places,
and whatever no real row speaks for is dropped.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treecomp.data.table import Table
from treecomp.ir.cells import Cells, Mask, count_missing, matches
from treecomp.ir.columns import Column
from treecomp.ir.conditions import Categories, Condition, Cut, Interval
from treecomp.learn.compact.grid import Gains, Indexes
from treecomp.learn.thresholds import choose_cut


class Entry(NamedTuple):
    """A rule before it is numbered and counted."""

    conditions: tuple[Condition, ...]
    label: int


Revise = Callable[[Entry, Indexes, Gains], Entry | None]
"""Takes an entry, the rows that reach it, and what each gains if it is covered."""


@dataclass(frozen=True, eq=False)
class Settler:
    table: Table
    columns: dict[str, Column]
    worth: Gains
    """What getting each row right earns, in whole numbers."""
    margin: float
    """What the rows must gain to overrule the search about a threshold."""
    least_support: int

    def settle(self, entries: list[Entry]) -> list[Entry]:
        while True:
            placed = self._revise_all(entries, self._place)
            entries = self._revise_all(placed, self._prune)
            if entries == placed:
                return entries

    def _revise_all(self, entries: list[Entry], revise: Revise) -> list[Entry]:
        """From the last to the first, so that each knows where its rows would fall."""
        y, everyone = self.table.y, np.arange(len(self.table))
        owner = np.zeros(len(y), np.int32)
        for place in reversed(range(len(entries))):
            owner[self._covers(entries[place])] = place
        revised: list[Entry] = []
        right = np.zeros(len(y), bool)
        for place in reversed(range(len(entries))):
            entry = (
                entries[place] if revised else entries[place]._replace(conditions=())
            )
            rows = everyone.compress(owner >= place)
            change = (y == entry.label).astype(np.int8) - right
            new = revise(entry, rows, change.take(rows) * self.worth.take(rows))
            if new is not None:
                revised = [new, *revised] if new.conditions else [new]
                np.copyto(right, y == new.label, where=self._covers(new))
        return revised

    def _covers(self, entry: Entry) -> Mask:
        covers = np.ones(len(self.table), bool)
        for condition in entry.conditions:
            covers &= self._matches(condition)
        return covers

    def _matches(self, condition: Condition) -> Mask:
        name = condition.column
        return matches(condition, self.columns[name], self.table.cells[name])

    def _revise_conditions(
        self,
        entry: Entry,
        rows: Indexes,
        gains: Gains,
        revise: Callable[[Condition, Indexes, Gains, Mask], Condition | None],
    ) -> Entry:
        """Each condition sees the rows that meet the others, and which of them it takes."""
        failing = [~self._matches(test).take(rows) for test in entry.conditions]
        fails = sum(failing, np.zeros(len(rows), np.uint8))
        kept = []
        for condition, failed in zip(entry.conditions, failing, strict=True):
            fails -= failed
            at = (fails == 0).nonzero()[0]
            new = revise(condition, rows.take(at), gains.take(at), ~failed.take(at))
            if new is not None:
                kept.append(new)
                fails += failed if new == condition else ~self._matches(new).take(rows)
        return entry._replace(conditions=tuple(kept))

    def _prune(self, entry: Entry, rows: Indexes, gains: Gains) -> Entry | None:
        entry = self._revise_conditions(entry, rows, gains, _if_it_helps)
        covered = self._covers(entry).take(rows)
        decided = rows.compress(covered)
        if len(decided) < min(self.least_support, len(self.table)):
            return None
        if entry.conditions and gains.compress(covered).sum() <= 0:
            return None
        totals = np.bincount(self.table.y.take(decided), self.worth.take(decided))
        return entry._replace(label=int(totals.argmax()))

    def _place(self, entry: Entry, rows: Indexes, gains: Gains) -> Entry:
        return self._revise_conditions(entry, rows, gains, self._place_condition)

    def _place_condition(
        self, condition: Condition, rows: Indexes, gains: Gains, taken: Mask
    ) -> Condition:
        column = self.columns[condition.column]
        cells = self.table.cells[column.name].take(rows)
        weight = None if self.table.weight is None else self.table.weight.take(rows)
        outside, inside = np.bincount(taken, weight, 2).tolist()
        if not count_missing(column, cells):
            condition = condition._replace(missing=inside > outside)
        if isinstance(condition, Categories):
            return _shorter_form(condition, column, inside > outside)
        if condition.present:
            # A row that gets the same label either way has no say in a threshold.
            at_stake = (gains != 0) & (cells == cells)
            stakes = cells.compress(at_stake), gains.compress(at_stake)
            return _place_ends(condition, column, *stakes, self.margin)
        return condition


def _if_it_helps(
    condition: Condition, rows: Indexes, gains: Gains, taken: Mask
) -> Condition | None:
    return condition if gains.compress(~taken).sum() < 0 else None


def _shorter_form(condition: Categories, column: Column, larger: bool) -> Categories:
    """List the values taken or, if they are fewer, those refused.

    Where it costs no longer a list, unseen categories join the larger side.
    """
    taken = frozenset(filter(condition.accepts, column.categories))
    refused = frozenset(column.categories) - taken
    if column.kind == "boolean" or len(taken) + larger <= len(refused):
        return condition._replace(values=taken, others=False)
    return condition._replace(values=refused, others=True)


def _place_ends(
    interval: Interval, column: Column, cells: Cells, gains: Gains, margin: float
) -> Interval:
    values, ranks = np.unique(cells, return_inverse=True)
    inside = matches(interval, column, values).nonzero()[0]
    if not len(inside):
        return Interval(column.name, missing=interval.missing, present=False)
    below = np.append(0, np.bincount(ranks, gains).cumsum())
    start, stop = int(inside[0]), int(inside[-1]) + 1
    if interval.low:
        start = _better_place(-below[:stop], start, margin)
    if interval.high:
        stop = start + 1 + _better_place(below[start + 1 :], stop - start - 1, margin)

    def cut_before(rank: int) -> Cut | None:
        if rank in (0, len(values)):
            return None
        return choose_cut(column, *values[rank - 1 : rank + 1].tolist())

    return interval._replace(low=cut_before(start), high=cut_before(stop))


def _better_place(gains: Gains, place: int, margin: float) -> int:
    best = int(gains.argmax())
    return best if gains[best] > gains[place] + margin else place
