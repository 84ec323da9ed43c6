"""The rules as a branching picture, cut down to a size that can be read.

It comes from the rules and not from the stored tree, so it shows overrides, lists and
rules that a person has edited.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from treecomp.ir.conditions import Condition
from treecomp.ir.nesting import Arm, Choice, Decision, nest
from treecomp.ir.rules import Rule, RuleSet, once

_FEWEST_BRANCHES_SHOWN = 3


@dataclass(eq=False)
class Step:
    """A box of the picture."""

    parent: Step | None
    depth: int = 0
    conditions: tuple[Condition, ...] = ()
    """What leads here from the parent."""
    turn: int | None = None
    """Its place, from 1, among branches that are tried in order."""
    merged: int = 0
    """How many branches it stands for, if there was no room to show each."""
    children: list[Step] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    """For a step without children, every rule that it leads to."""


def outline(
    rules: RuleSet, most_ends: int | None = None, most_depth: int | None = None
) -> list[Step]:
    """The steps in depth-first order. The branches with the most rows are opened first."""
    decisions = nest(rules)
    sizes = [0] * len(decisions)
    for index, decision in reversed(list(enumerate(decisions))):
        if isinstance(decision, Rule):
            sizes[index] = decision.support + 1
        else:
            sizes[index] = sum(sizes[arm.then] for arm in decision.arms)

    root, room = Step(None), most_ends or len(decisions)
    waiting = [(-sizes[0], 0, root)]
    while waiting:
        _, index, step = heapq.heappop(waiting)
        choice = decisions[index]
        if (
            isinstance(choice, Rule)
            or step.depth == most_depth
            or room < min(len(choice.arms), _FEWEST_BRANCHES_SHOWN)
        ):
            step.rules = _rules_below(decisions, [index])
            continue
        shown = choice.arms if len(choice.arms) <= room else choice.arms[: room - 1]
        for turn, arm in enumerate(shown, start=1):
            in_turn = turn if choice.column is None else None
            step.children.append(Step(step, step.depth + 1, arm.conditions, in_turn))
            heapq.heappush(waiting, (-sizes[arm.then], arm.then, step.children[-1]))
        if rest := choice.arms[len(shown) :]:
            step.children.append(_merged(step, rest, decisions))
        room -= len(step.children) - 1
    return list(_depth_first(root))


@once
def order_matters(rules: RuleSet) -> bool:
    """Whether a row may meet the conditions of more than one learned rule."""
    # Overrides and abstentions make the first decision a list, whatever follows them.
    decisions = nest(rules)[rules.rules[0].origin != "learned" :]
    return any(isinstance(d, Choice) and d.column is None for d in decisions)


def _merged(parent: Step, arms: Sequence[Arm], decisions: Sequence[Decision]) -> Step:
    below = _rules_below(decisions, [arm.then for arm in arms])
    return Step(parent, parent.depth + 1, merged=len(arms), rules=below)


def _rules_below(decisions: Sequence[Decision], indexes: list[int]) -> list[Rule]:
    found, stack = [], indexes[::-1]
    while stack:
        decision = decisions[stack.pop()]
        if isinstance(decision, Rule):
            found.append(decision)
        else:
            stack += [arm.then for arm in reversed(decision.arms)]
    return found


def _depth_first(root: Step) -> Iterator[Step]:
    stack = [root]
    while stack:
        yield (step := stack.pop())
        stack += reversed(step.children)
