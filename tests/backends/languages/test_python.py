import ast
import sys
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import black
import numpy as np
import pandas as pd
import pytest

from tests.support.code import execute, first_match, output, python_module, write
from tests.support.random_rules import big_tree, lone_root, random_rules
from treecomp.backends.targets import render
from treecomp.ir.columns import BOOLEANS, Column, Target
from treecomp.ir.conditions import Categories, Cut, Interval
from treecomp.ir.rules import Rule, RuleSet

YES, MISSING, NO = 1, 2, 0
NOON = datetime(2024, 1, 5, 12)
GAPS = [None, float("nan"), np.float32("nan"), Decimal("NaN"), pd.NA, pd.NaT]
GAPS += [np.datetime64("NaT", "s"), "?"]


def at_most(value):
    return Interval("x", high=Cut(value, after=True))


def among(*values):
    return Categories("x", frozenset(values))


COLUMNS = {
    "imported": (Column("x", "number"), at_most(0.3)),
    "trained": (Column("x", "number", low=0, high=1), at_most(0.3)),
    "wide": (Column("x", "number", whole=True), at_most(2**53)),
    "text": (Column("x", "category", ("3", "a")), among("3")),
    "code": (Column("x", "category", (3, 4)), among(3)),
    "boolean": (Column("x", "boolean", BOOLEANS), among(True)),
    "date": (Column("x", "date"), at_most(NOON.date())),
    "timestamp": (Column("x", "timestamp"), at_most(NOON)),
}


def predictor(kind):
    column, condition = COLUMNS[kind]
    (missing,) = column.domain.minus(column.domain._replace(missing=False))
    rules = first_match([replace(column, missing=("?", -200))], condition, missing)
    predict = python_module(rules)["predict"]
    return lambda value: predict({"x": value})


@pytest.mark.parametrize("kind", COLUMNS)
def test_every_way_to_be_missing(kind):
    gaps = [*GAPS, -200, -200.0, np.int64(-200)]
    assert list(map(predictor(kind), gaps)) == [MISSING] * len(gaps)


FRACTIONS = (
    [0.3, Decimal("0.3"), np.float64(0.3), 0, False, np.int8(0), -np.inf],
    [0.30000000000000004, np.float32(0.3), 1, True, np.True_, 10**30, Decimal("Inf")],
    ["0.1", "", b"1", [0], NOON, 1j],
)
VALUES = {
    "imported": FRACTIONS,
    "trained": FRACTIONS,
    "wide": (
        [2**53, float(2**53), Decimal(2**53)],
        [2**53 + 1, np.int64(2**53 + 1), np.uint64(2**63), Decimal(2**53 + 1)],
        ["1"],
    ),
    "text": (["3", np.str_("3")], ["a", "3 ", "new"], [3, 3.0, b"3", True]),
    "code": ([3, 3.0, np.int16(3), Decimal("3.0")], [4, 3.5, 99], ["3"]),
    "boolean": ([True, np.True_, 1, 1.0], [False, np.False_, 0], ["FALSE", "", 2]),
    "date": (
        [date(2024, 1, 5), "2024-01-05", pd.Timestamp("2024-01-05")],
        [date(2024, 1, 6), np.datetime64("2024-01-06")],
        [NOON, "05/01/2024", 20240105],
    ),
    "timestamp": (
        [NOON, NOON.date(), "2024-01-05T12:00:00Z", NOON.replace(tzinfo=UTC)],
        [
            NOON + timedelta(microseconds=1),
            NOON.replace(tzinfo=timezone(timedelta(hours=-1))),
            pd.Timestamp("2024-01-05 08:00", tz="-05:00"),
            np.datetime64("2024-01-05T13:00:00", "ns"),
        ],
        ["noon", 1704456000],
    ),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_value_gets_the_right_answer_or_an_error(kind):
    predict, (inside, outside, wrong) = predictor(kind), VALUES[kind]
    assert list(map(predict, inside)) == [YES] * len(inside)
    assert list(map(predict, outside)) == [NO] * len(outside)
    for value in wrong:
        with pytest.raises(TypeError, match="column 'x' must be"):
            predict(value)


def test_a_column_is_needed_only_where_a_rule_tests_it():
    columns = [Column("x", "number"), Column("z", "number")]
    rules = first_match(columns, at_most(1), at_most(1)._replace(column="z"))
    predict = python_module(rules)["predict"]
    assert predict({"x": 0}) == 1
    with pytest.raises(KeyError, match="z"):
        predict({"x": 2})


def test_explanations_and_probabilities():
    low, high = at_most(1), Interval("x", low=Cut(1, True), missing=True)
    tree = (Rule(1, (low,), "a", (0.75, 0.25), 4), Rule(2, (high,), "b", (0.0, 1.0), 1))
    rules = RuleSet(Target("y", labels=("a", "b")), (Column("x", "number"),), tree)
    module = python_module(rules)
    assert module["predict_proba"]({"x": 1}) == {"a": 0.75, "b": 0.25}
    assert module["explain"]({"x": 1}) == (
        'Rule 1: x is at most 1, so y is "a" (4 training rows, confidence 0.75).'
    )

    listed = (tree[0], tree[1]._replace(conditions=()))
    explain = python_module(replace(rules, rules=listed))["explain"]
    assert explain({"x": 2}).startswith("Rule 2 is the first that matches: ")

    abstention = Rule(-1, (at_most(0),), None, reason="too low")
    amended = replace(rules, rules=(abstention, *tree))
    module = python_module(amended)
    assert module["predict_proba"]({"x": 0}) == {}
    assert module["explain"]({"x": 0}).endswith("no prediction (abstention: too low).")
    assert module["explain"]({"x": 1}).startswith("No override or abstention matches.")
    assert "# Abstention -1: too low\n" in render(amended, "python")


def samples(count):
    wordy = "好" * 30 + " a name that is far too long to fit on one line" * 2
    long_names = first_match(
        [Column(wordy, "category", (wordy, "b"))], Categories(wordy, frozenset([wordy]))
    )
    return [lone_root(), long_names, big_tree(40), *map(random_rules, range(count))]


@pytest.mark.parametrize("count", [4, pytest.param(60, marks=pytest.mark.heavy)])
def test_black_changes_nothing(count):
    for rules in samples(count):
        text = render(rules, "python")
        assert black.format_str(text, mode=black.Mode()) == text


@pytest.mark.heavy
def test_mypy_and_ruff_find_nothing(tmp_path):
    for n, rules in enumerate(samples(40)):
        (tmp_path / f"m{n}.py").write_text(render(rules, "python"), encoding="utf-8")
    execute(tmp_path, sys.executable, "-m", "mypy", "--strict", ".")
    execute(tmp_path, sys.executable, "-m", "ruff", "check", "--select=E4,E7,F,I", ".")


def test_it_runs_alone_on_the_oldest_python_here(tmp_path):
    rules = first_match([COLUMNS["date"][0]], COLUMNS["date"][1])
    for sample in [rules, *samples(10)]:
        ast.parse(render(sample, "python"), feature_version=(3, 8))
    write(rules, output("py"), tmp_path)
    python = next(Path.home().glob(".pyenv/versions/3.8*/bin/python"), sys.executable)
    script = "exec(open('Model.py').read()); print(predict_proba({'x': '2024-01-05'}))"
    assert (
        execute(tmp_path, python, "-I", "-S", "-c", script).stdout
        == "{0: 0.0, 1: 1.0}\n"
    )
