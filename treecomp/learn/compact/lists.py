"""A rule list under search, which knows the rule that decides each row."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.cells import Mask
from treecomp.learn.compact.grid import Gains, Indexes, Test

_RULE_SIZE = 0.5
"""What a rule costs beside its tests, in conditions."""


@dataclass(frozen=True, eq=False, slots=True)
class Draft:
    """A rule in the terms of the search."""

    label: int
    tests: tuple[Test, ...]
    covers: Mask

    @property
    def size(self) -> float:
        return sum((test.size for test in self.tests), _RULE_SIZE) if self.tests else 0


@dataclass(frozen=True, eq=False, slots=True)
class DraftList:
    """Changes give a new list, so a trial that fails is simply let go."""

    worth: Gains
    """What each label (a line each) would earn on each row."""
    rules: tuple[Draft, ...]
    """The last has no tests."""
    owner: NDArray[np.int32]
    """For each row, the place of the first rule that covers it."""
    earned: Gains
    """For each row, the worth of that rule's label."""
    total: float
    size: float

    @staticmethod
    def of_default(worth: Gains, label: int) -> DraftList:
        rows, earned = worth.shape[1], worth[label]
        default = Draft(label, (), np.ones(rows, dtype=bool))
        owner = np.zeros(rows, dtype=np.int32)
        return DraftList(worth, (default,), owner, earned, float(earned.sum()), 0)

    def rows_by_rule(self) -> dict[Draft, int]:
        rows = np.bincount(self.owner, minlength=len(self.rules))
        return dict(zip(self.rules, rows.tolist(), strict=True))

    def gains(self, label: int) -> Gains:
        """What each row would gain, or lose, from taking this label instead."""
        gains: Gains = self.worth[label] - self.earned
        return gains

    def with_rule(self, rule: Draft, place: int) -> DraftList:
        """A rule with no tests becomes the default, and ends the list."""
        later = self.owner >= place
        rows = (later & rule.covers).nonzero()[0]
        owner = self.owner + later
        owner[rows] = place
        rules = (*self.rules[:place], rule, *(self.rules[place:] if rule.tests else ()))
        size = self.size + rule.size if rule.tests else sum(r.size for r in rules)
        return self._moved(rules, owner, rows, self.worth[rule.label].take(rows), size)

    def without(self, place: int) -> DraftList:
        rules = self.rules[:place] + self.rules[place + 1 :]
        rows = (self.owner == place).nonzero()[0]
        heirs = np.array([rule.covers.take(rows) for rule in rules[place:]]).argmax(0)
        labels = np.array([rule.label for rule in rules[place:]]).take(heirs)
        owner = self.owner - (self.owner > place)
        owner[rows] = heirs + place
        size = self.size - self.rules[place].size
        return self._moved(rules, owner, rows, self.worth[labels, rows], size)

    def with_best_default(self) -> DraftList:
        last = len(self.rules) - 1
        label = self.worth.compress(self.owner == last, axis=1).sum(axis=1).argmax()
        return self.with_rule(Draft(int(label), (), self.rules[last].covers), last)

    def gain_by_place(self, rule: Draft, gains: Gains) -> Gains:
        """What the rule would gain at each place in the list."""
        rows = rule.covers.nonzero()[0]
        sums = np.bincount(self.owner.take(rows), gains.take(rows), len(self.rules))
        return sums[::-1].cumsum()[::-1]

    def _moved(
        self,
        rules: tuple[Draft, ...],
        owner: NDArray[np.int32],
        rows: Indexes,
        earnings: Gains,
        size: float,
    ) -> DraftList:
        earned = self.earned.copy()
        total = self.total + float((earnings - earned.take(rows)).sum())
        earned[rows] = earnings
        return DraftList(self.worth, rules, owner, earned, total, size)
