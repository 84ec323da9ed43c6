"""The reference evaluator: which rule decides each row."""

import operator
from collections.abc import Iterator, Mapping
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.cells import Cells, matches
from treecomp.ir.columns import Column
from treecomp.ir.conditions import Categories
from treecomp.ir.nesting import Choice, nest
from treecomp.ir.rules import Rule, RuleSet

Indexes = NDArray[np.intp]

_CHUNK_ROWS_A_DECISION = 512
_LEAST_CHUNK_ROWS = 1 << 16
_MANY_ARMS = 5


def decide(rules: RuleSet, cells: Mapping[str, Cells], count: int) -> Indexes:
    """For each of `count` rows, the index in `rules.rules` of the rule that decides it."""
    decisions = nest(rules)
    position = {rule.id: index for index, rule in enumerate(rules.rules)}
    decided = np.empty(count, dtype=np.intp)
    # Chunks stay in the cache, but each pays for a visit to every decision.
    chunk = max(_LEAST_CHUNK_ROWS, _CHUNK_ROWS_A_DECISION * len(decisions))
    for start in range(0, count, chunk):
        stack = [(0, np.arange(start, min(start + chunk, count)))]
        while stack:
            index, rows = stack.pop()
            decision = decisions[index]
            if isinstance(decision, Rule):
                decided[rows] = position[decision.id]
                continue
            share = _by_lookup if _is_wide_split(decision) else _by_testing
            shares = share(decision, rules.column, cells, rows)
            for arm, taken in zip(decision.arms, shares, strict=True):
                if len(taken):
                    stack.append((arm.then, taken))
    return decided


def _is_wide_split(choice: Choice) -> bool:
    return choice.column is not None and len(choice.arms) >= _MANY_ARMS


def _by_testing(
    choice: Choice,
    columns: Mapping[str, Column],
    cells: Mapping[str, Cells],
    rows: Indexes,
) -> Iterator[Indexes]:
    for arm in choice.arms[:-1]:
        held = [
            matches(test, columns[test.column], cells[test.column].take(rows))
            for test in arm.conditions
        ]
        taken = reduce(operator.and_, held) if held else np.ones(len(rows), bool)
        yield rows.compress(taken)
        rows = rows.compress(~taken)
    yield rows


def _by_lookup(
    choice: Choice,
    columns: Mapping[str, Column],
    cells: Mapping[str, Cells],
    rows: Indexes,
) -> Iterator[Indexes]:
    assert choice.column is not None
    column = columns[choice.column]
    arm_of = np.zeros(column.missing_code + 1, np.min_scalar_type(len(choice.arms)))
    for number, arm in enumerate(choice.arms):
        (test,) = arm.conditions
        assert isinstance(test, Categories)
        if test.others or test.missing:
            arm_of[matches(test, column, np.arange(len(arm_of)))] = number
        else:
            arm_of[[column.codes[value] for value in test.values]] = number
    arms = arm_of.take(cells[column.name].take(rows))
    ends = np.bincount(arms, minlength=len(choice.arms)).cumsum()
    return iter(np.split(rows.take(arms.argsort(kind="stable")), ends[:-1]))
