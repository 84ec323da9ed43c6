"""Probes: rows, derived from the rules alone, that tell right code from nearly right code.

There are three sorts: a row that reaches each rule; such a row with one column moved to
each edge of a test on its way; and rows on the border between two rules, since code that
returns only the label shows a wrong test only where the labels on its two sides differ.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from treecomp.ir.boxes import Box, narrow
from treecomp.ir.conditions import Condition
from treecomp.ir.nesting import Choice, nest
from treecomp.ir.rules import Rule, RuleSet
from treecomp.verify.edges import around, inside, only
from treecomp.verify.inputs import Inputs
from treecomp.verify.sampling import Sampler


@dataclass(frozen=True)
class Effort:
    """Limits on the probes beyond those that reach every rule and every threshold."""

    unusual: int
    """How many tests of each column also get other types and spellings."""
    borders: int
    """Borders are quadratic in the rules, so their search ends after this many steps."""


QUICK = Effort(unusual=3, borders=3_000)
THOROUGH = Effort(unusual=2_000, borders=1_000_000)


def probes(rules: RuleSet, effort: Effort = THOROUGH) -> Inputs:
    sampler = Sampler(rules)
    earlier = _probe_tests(rules, sampler, effort.unusual)
    _probe_borders(rules, sampler, earlier, effort.borders)
    return sampler.inputs()


def _probe_tests(
    rules: RuleSet, sampler: Sampler, unusual: int
) -> dict[int, Sequence[Rule]]:
    """Reach each rule and each test. Gives, by id, the rules that may hide a rule."""
    decisions = nest(rules)
    reach: dict[int, tuple[Box, Sequence[Rule]]] = {0: ({}, ())}
    earlier: dict[int, Sequence[Rule]] = {}
    bases: dict[int, int | None] = {}
    tests: list[tuple[int, Condition, list[Condition]]] = []

    def known(box: Box, name: str) -> Condition:
        return box.get(name) or rules.column[name].domain

    for index, decision in enumerate(decisions):
        box, before = reach.pop(index)
        if isinstance(decision, Rule):
            earlier[decision.id] = before
            bases[index] = sampler.add(box, before)
            continue
        if decision.column is not None:
            split = [arm.conditions[0] for arm in decision.arms]
            tests.append((index, known(box, decision.column), split))
        for arm in decision.arms:
            reach[arm.then] = narrow(box, arm.conditions) or box, before
            if decision.column is None and isinstance(
                rule := decisions[arm.then], Rule
            ):
                tests += [(arm.then, known(box, t.column), [t]) for t in arm.conditions]
                before = (*before, rule)
    for index, decision in reversed(list(enumerate(decisions))):
        if isinstance(decision, Choice):
            below = (bases[arm.then] for arm in decision.arms)
            bases[index] = next((base for base in below if base is not None), None)
    tested: Counter[str] = Counter()
    for index, within, conditions in tests:
        if (base := bases[index]) is not None:
            column = rules.column[within.column]
            tested[column.name] += 1
            values = around(conditions, within, column, tested[column.name] <= unusual)
            sampler.vary(base, column.name, values)
    return earlier


def _probe_borders(
    rules: RuleSet, sampler: Sampler, earlier: Mapping[int, Sequence[Rule]], steps: int
) -> None:
    """Find rows of one rule that another would take if one of its tests were changed."""
    for taker, owner in _pairs([rule for rule in rules.rules if rule.id in earlier]):
        owned = {test.column: test for test in owner.conditions}
        steps -= 1 + len(taker.conditions)
        apart = [
            test
            for test in taker.conditions
            if (own := owned.get(test.column)) and own != test and (own & test).is_empty
        ]
        for test in () if len(apart) > 1 else apart or taker.conditions:
            column = rules.column[test.column]
            shared = narrow(owned, (c for c in taker.conditions if c is not test)) or {}
            own = owned.get(column.name, column.domain)
            hiding = [rule for rule in earlier[owner.id] if rule is not taker]
            for piece in (own & test, *own.minus(test)):
                parts = [only(value, column) for value in inside(piece, column)]
                # An earlier rule may hide the very edges, but not all that lies between.
                for part in parts + [piece._replace(missing=False)] * bool(hiding):
                    steps -= 10 + len(shared) + 4 * len(hiding)
                    if not part.is_empty:
                        sampler.add(shared | {column.name: part}, hiding)
        if steps < 0:
            return


def _pairs(rules: Sequence[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Both orders of every two rules, the closest first: those are likeliest to touch."""
    for distance in range(1, len(rules)):
        for first, second in zip(rules, rules[distance:], strict=False):
            yield first, second
            yield second, first
