import math
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from tests.support.random_rules import big_tree, chain, lone_root, random_rules
from treecomp.ir.columns import Column, Target
from treecomp.ir.conditions import Categories, Cut, Interval
from treecomp.ir.evaluate import decide
from treecomp.ir.reach import reaches
from treecomp.ir.rules import Rule, RuleSet
from treecomp.ir.values import neighbour
from treecomp.verify.probes import QUICK, probes


def one_test(column, condition):
    rules = (Rule(1, (condition,), "a"), Rule(2, (), "b"))
    return RuleSet(Target("y", labels=("a", "b")), (column,), rules)


def deciding(rules, inputs):
    return [rules.rules[at] for at in decide(rules, inputs.cells(), inputs.count)]


@pytest.mark.parametrize("seed", range(40))
def test_probes_reach_every_rule_that_any_row_can(seed):
    rules = random_rules(seed)
    reached = {rule.id for rule in deciding(rules, probes(rules, QUICK))}
    assert reached == {reach.rule.id for reach in reaches(rules)}


def test_a_threshold_is_probed_on_both_sides_in_every_type():
    column = Column("x", "number", missing=(-200, "?"))
    rules = one_test(column, Interval("x", high=Cut(0.1, after=True)))
    found = set(map(repr, probes(rules, QUICK).values("x")))
    single = np.float32(0.1)
    wanted = [0.1, math.nextafter(0.1, 0), math.nextafter(0.1, 1), 0, 1, Decimal("0.1")]
    wanted += [single, np.nextafter(single, np.float32(0)), math.inf]
    assert found >= set(map(repr, [*wanted, None, math.nan, -200, "?"]))


def test_whole_numbers_past_doubles_are_probed_exactly():
    rules = one_test(Column("x", "number"), Interval("x", Cut(2**60 + 1, after=True)))
    assert {2**60, 2**60 + 1, 2**60 + 2} <= set(probes(rules, QUICK).values("x"))


def test_a_category_is_probed_with_its_spellings_and_near_misses():
    column = Column("x", "category", ("Café", "tea"), (("CAFE", "Café"),), ("",))
    rules = one_test(column, Categories("x", frozenset({"Café"})))
    found = set(probes(rules, QUICK).values("x"))
    assert found >= {
        "Café",
        "tea",
        "CAFE",
        "cAFÉ",
        "Café ",
        "Cafe",
        "unseen 1",
        "",
        None,
    }


def test_the_number_of_probes_is_linear_in_the_rules():
    assert probes(lone_root()).count == 1
    for rules in (big_tree(100), big_tree(1000), chain(300, width=300)):
        assert probes(rules, QUICK).count < 20 * len(rules.rules)


def test_a_split_10000_ways_gets_about_one_probe_a_category():
    names = tuple(f"c{n:05}" for n in range(10_000))
    tests = [Categories("x", frozenset({name})) for name in names]
    tests.append(Categories("x", frozenset(names), others=True, missing=True))
    listed = tuple(Rule(n, (test,), float(n)) for n, test in enumerate(tests, start=1))
    rules = RuleSet(
        Target("y", "regression"), (Column("x", "category", names),), listed
    )
    assert 10_000 < probes(rules, QUICK).count < 21_000


def edits(test, column):
    yield test._replace(missing=not test.missing)
    if isinstance(test, Categories):
        for value in column.categories:
            yield test._replace(values=test.values ^ {value})
        return
    for side in ("low", "high"):
        if cut := getattr(test, side):
            yield test._replace(**{side: Cut(cut.value, not cut.after)})
            yield test._replace(**{side: None})
            for way in (-1, 1):
                moved = Cut(neighbour(cut.value, way), cut.after)
                yield test._replace(**{side: moved})


def mutants(rules):
    for rule in rules.rules:
        for test in rule.conditions:
            for edit in edits(test, rules.column[test.column]):
                tests = tuple(edit if c is test else c for c in rule.conditions)
                edited = rule._replace(conditions=tests)
                yield [edited if other is rule else other for other in rules.rules]


def labels_differ(rules, other):
    return any(
        theirs.rule.prediction != ours.rule.prediction
        for ours in reaches(rules)
        for theirs in reaches(other, ours.box, ours.unless)
    )


@pytest.mark.parametrize("seed", range(12))
def test_any_edit_of_a_condition_shows_in_the_label_alone(seed):
    """The search over boxes says, without trying rows, whether an edit matters."""
    rules = random_rules(seed, size=6, task="classification")
    last = Rule(99, (), rules.target.labels[0])  # for rows that an edit leaves out
    rows = probes(rules)
    expected = [rule.prediction for rule in deciding(rules, rows)]
    for listed in mutants(rules):
        mutant = replace(rules, rules=(*listed, last), tree=None)
        if [rule.prediction for rule in deciding(mutant, rows)] == expected:
            assert not labels_differ(rules, mutant)
