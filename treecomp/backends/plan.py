"""The plan: the decisions that one entry point makes, nested within a target's limit.

A plan is a `Case`: branches tried in order, then an answer for the rest. An `else`
that decides further adds its branches to the same case, so a chain stays flat.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from itertools import permutations

from treecomp.backends.lowering import Check
from treecomp.ir.boxes import undecided
from treecomp.ir.conditions import Categories, Condition
from treecomp.ir.nesting import Choice, nest
from treecomp.ir.rules import Rule, RuleSet


@dataclass(frozen=True, eq=False, slots=True)
class Branch:
    checks: tuple[Check, ...]
    """All must hold. There is at least one."""
    then: Case | Rule
    """A rule stands for all those that were merged with it, as they answer alike."""


@dataclass(eq=False, slots=True)
class Case:
    otherwise: Rule
    branches: list[Branch] = field(default_factory=list)
    """Empty only at the root, when every row gets the same answer."""


def plan(rules: RuleSet, answer: Callable[[Rule], Hashable], max_depth: int) -> Case:
    """Plan an entry point that returns `answer(rule)`, in cases at most `max_depth` deep.

    Tests that cannot change the answer are left out, but an override or an abstention
    always keeps its own branch.
    """
    top = _Merger(rules, answer).merged()
    root = Case(rules.rules[0])
    pending = [(root, top, max_depth)]
    while pending:
        case, node, room = pending.pop()
        *tested, (_, last) = _flattened(node, room)
        case.otherwise = last.rule
        for checks, child in tested:
            then = Case(child.rule) if child.arms else child.rule
            case.branches.append(Branch(checks, then))
            if isinstance(then, Case):
                pending.append((then, child, room - 1))
    return root


@dataclass(frozen=True, eq=False, slots=True)
class _Node:
    """A decision or, with no arms, an answer. Equal ones are one object."""

    rule: Rule
    arms: tuple[_Arm, ...] = ()
    """In the order that reads best. The last is the `else`."""
    disjoint: bool = False
    """Whether any arm could be the `else`."""
    leaves: int = 1
    depth: int = 0
    """How deep its cases nest with the arms in this order."""


_Arm = tuple[tuple[Check, ...], _Node]


def _flattened(node: _Node, room: int) -> Iterator[_Arm]:
    """The branches of one case, ending with its `else`; only answers if `room` is 1."""
    pending: list[tuple[tuple[Check, ...], _Node, bool]] = [((), node, True)]
    while pending:
        checks, node, is_else = pending.pop()
        if not node.arms or (room > 1 and not is_else):
            yield checks, node
            continue
        arms = node.arms
        if node.disjoint and node.depth > room:
            # With the largest arm last, nesting grows only as the logarithm of the size.
            largest = max(reversed(arms), key=lambda arm: arm[1].leaves)
            arms = (*(arm for arm in arms if arm is not largest), largest)
        pending.append((checks, arms[-1][1], True))
        pending += [(checks + own, child, False) for own, child in arms[-2::-1]]


class _Merger:
    """Works up from the leaves, joining the arms that lead to the same decisions."""

    def __init__(self, rules: RuleSet, answer: Callable[[Rule], Hashable]) -> None:
        self.rules = rules
        self.answer = answer
        self.known: dict[Hashable, _Node] = {}
        self.nodes: dict[int, _Node] = {}

    def merged(self) -> _Node:
        for index, decision in reversed(list(enumerate(nest(self.rules)))):
            if isinstance(decision, Rule):
                key = (self.answer(decision), min(decision.id, 0))
                self.nodes[index] = self.known.setdefault(key, _Node(decision))
            elif decision.column is None:
                self.nodes[index] = self._first_match(decision)
            else:
                self.nodes[index] = self._split(decision, decision.column)
        return self.nodes[0]

    def _first_match(self, choice: Choice) -> _Node:
        columns = self.rules.column
        arms: list[_Arm] = []
        for arm in choice.arms:
            conditions = undecided({}, arm.conditions, columns)
            if conditions is not None:
                checks = tuple(Check(columns[c.column], c) for c in conditions)
                arms.append((checks, self.nodes[arm.then]))
            if conditions == ():
                break
        while len(arms) > 1 and arms[-2][1] is arms[-1][1]:
            del arms[-2]
        return self._decision(arms, disjoint=False)

    def _split(self, choice: Choice, name: str) -> _Node:
        groups: dict[_Node, list[Condition]] = {}
        for arm in choice.arms:
            groups.setdefault(self.nodes[arm.then], []).extend(arm.conditions)
        if len(groups) == 1:
            return next(iter(groups))
        joined = {node: _union(group) for node, group in groups.items()}
        joined = _absorbed(joined) or joined
        may_be_missing = any(condition.missing for condition in joined.values())
        column = self.rules.column[name]
        arms: list[_Arm] = [
            ((Check(column, condition, may_be_missing),), node)
            for node, condition in joined.items()
        ]
        best = max(reversed(arms), key=_fitness_as_else)
        return self._decision([*(a for a in arms if a is not best), best], True)

    def _decision(self, arms: list[_Arm], disjoint: bool) -> _Node:
        last = arms[-1][1]
        if len(arms) == 1:
            return last
        key = tuple(
            (tuple(check.condition for check in checks), node) for checks, node in arms
        )
        leaves = sum(node.leaves for _, node in arms)
        depth = max(last.depth, 1 + max(node.depth for _, node in arms[:-1]))
        node = _Node(last.rule, tuple(arms), disjoint, leaves, depth)
        return self.known.setdefault((key, disjoint), node)


def _fitness_as_else(arm: _Arm) -> tuple[bool, bool, int]:
    """The `else` is not spelled out, so it had best be the arm that is hardest to spell."""
    (check,), node = arm
    condition = check.condition
    others = isinstance(condition, Categories) and condition.others
    return others, condition.present and condition.missing, node.leaves


def _absorbed(arms: dict[_Node, Condition]) -> dict[_Node, Condition] | None:
    """The split below one of two arms, if it can take in the other arm's values.

    So "at most 10: yes; else at most 20: yes; else no" loses its first test.
    """
    for below, shared in permutations(arms) if len(arms) == 2 else ():
        own = arms[shared]
        if not below.disjoint or below.arms[0][0][0].column.name != own.column:
            continue
        inner = {node: check.condition for (check,), node in below.arms}
        if taker := inner.pop(shared, None):
            taker = taker._replace(missing=taker.missing or own.missing)
            if taker.covers(own) and all((own & c).is_empty for c in inner.values()):
                return {shared: taker, **inner}
    return None


def _union(arms: list[Condition]) -> Condition:
    """Join arms of one split. Only a category column has more than two to choose from."""
    if len(arms) == 1:
        return arms[0]
    sets = [arm for arm in arms if isinstance(arm, Categories)]
    values = frozenset().union(*(arm.values for arm in sets if not arm.others))
    missing = any(arm.missing for arm in sets)
    for arm in sets:
        if arm.others:
            return Categories(arm.column, arm.values - values, True, missing)
    return Categories(arms[0].column, values, False, missing)
