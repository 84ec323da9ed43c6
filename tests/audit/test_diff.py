import json
from dataclasses import replace

import pytest

import treecomp
from tests.support.brute_force import (
    EVERY_SMALL_ROW,
    SMALL_COLUMNS,
    first_match,
    meets,
    small_rules,
)
from tests.support.random_rules import random_rules
from treecomp.ir.columns import Column, Target
from treecomp.ir.conditions import Cut, Interval
from treecomp.ir.rules import Rule, RuleSet


def listed(*entries, columns=SMALL_COLUMNS):
    rules = (
        Rule(n, tests, label, (0.5, 0.5)) for n, (tests, label) in enumerate(entries, 1)
    )
    return RuleSet(Target("y", labels=("a", "b")), columns, tuple(rules))


def at_most(value, missing=False):
    return (Interval("x", high=Cut(value, True), missing=missing),)


def holds(change, row, columns):
    row = dict.fromkeys(columns) | dict(row)
    return meets(change.conditions, row, columns) and not any(
        meets(other, row, columns) for other in change.unless
    )


def test_regions_are_exactly_the_rows_that_change():
    for seed in range(120):
        old, new = small_rules(seed), small_rules(seed + 1000)
        if seed % 3 == 0:  # the same rules, reading spellings and codes differently
            new = replace(old, columns=new.columns)
        found = treecomp.diff(old, new)
        for row in EVERY_SMALL_ROW:
            was, now = first_match(old, row), first_match(new, row)
            holding = [
                (c.old, c.new) for c in found.changes if holds(c, row, found.columns)
            ]
            assert holding == ([(was, now)] if was.prediction != now.prediction else [])
        for change in found.changes:
            row = dict.fromkeys(old.column) | dict(change.example)
            assert (first_match(old, row), first_match(new, row)) == (
                change.old,
                change.new,
            )


def test_examples_prove_each_change_in_awkward_rules():
    for seed in range(40):
        old = random_rules(seed, task="regression")
        last = old.rules[-1]
        new = replace(old, rules=(*old.rules[:-1], last._replace(prediction=777.0)))
        assert treecomp.diff(old, old).equivalent
        for change in treecomp.diff(old, new).changes:
            assert first_match(old, dict.fromkeys(old.column) | change.example) == last


def test_a_change_in_missing_values_alone_is_found():
    old = listed((at_most(2), "a"), ((), "b"))
    new = listed((at_most(2, missing=True), "a"), ((), "b"))
    (change,) = treecomp.diff(old, new).changes
    assert change.example == {"x": None}


def test_other_shapes_can_be_equivalent():
    above = (Interval("x", low=Cut(2, True), missing=True),)
    old = listed((at_most(1), "a"), (at_most(2), "a"), ((), "b"))
    assert treecomp.diff(old, listed((above, "b"), ((), "a"))).equivalent


def test_probabilities_count_only_when_asked():
    old = listed(((), "a"))
    new = replace(old, rules=(old.rules[0]._replace(probabilities=(0.9, 0.1)),))
    assert treecomp.diff(old, new).equivalent
    assert not treecomp.diff(old, new, probabilities=True).equivalent


def test_data_counts_and_orders_the_regions():
    old = listed((at_most(1), "a"), (at_most(2), "a"), (at_most(3), "a"), ((), "b"))
    data = {"x": [1.5, 2.5, 2.6, 9]}
    found = treecomp.diff(old, listed(((), "b")), data)
    assert [(change.old.id, change.rows) for change in found.changes] == [
        (3, 2),
        (2, 1),
        (1, 0),
    ]
    assert (found.rows_changed, found.rows, found.complete) == (3, 4, True)
    assert not treecomp.diff(old, listed(((), "b")), data, limit=2).complete


def test_a_column_of_another_type_is_a_difference():
    old = listed((at_most(2), "a"), ((), "b"))
    new = replace(old, columns=(Column("x", "date"),))
    with pytest.raises(treecomp.CheckFailed, match="number column in the old"):
        treecomp.diff(old, new)


def test_the_command_reports_in_three_forms(cli, tmp_path):
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    old.write_text(treecomp.render(listed((at_most(2), "a"), ((), "b")), "json"))
    new.write_text(treecomp.render(listed((at_most(3), "a"), ((), "b")), "json"))
    assert cli("diff", old, old).status == 0
    plain = cli("diff", old, new)
    assert plain.status == 1 and "x is at most 3" in plain.out
    assert "| Where | Was | Now | Example |" in cli("diff", old, new, "--markdown").out
    (change,) = json.loads(cli("diff", old, new, "--json").out)["changes"]
    assert 2 < change["example"]["x"] <= 3
