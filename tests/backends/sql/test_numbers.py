"""Numbers compare as their nearest double, and whole numbers exactly, in any column."""

import math
import random
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from tests.support.engines import engine_for, on_engines
from tests.support.sql import assert_agrees_on, predict, rules_for
from treecomp.backends.sql.literals import sqlite_double
from treecomp.backends.targets import render
from treecomp.ir.columns import Column, Target
from treecomp.ir.conditions import Categories, Cut, Interval
from treecomp.ir.rules import Rule, RuleSet
from treecomp.verify.inputs import Inputs

X = Column("x", "number")


def at_most(threshold, missing=False, column=X):
    return rules_for(column, Interval("x", high=Cut(threshold, True), missing=missing))


def steps(cuts, below):
    """One rule for each stretch between sorted cuts, tested from below or from above."""
    sides = [Interval("x", high=c) if below else Interval("x", low=c) for c in cuts]
    tests = [(side,) for side in (sides if below else sides[::-1])]
    rules = [Rule(n, test, float(n)) for n, test in enumerate([*tests, ()], start=1)]
    return RuleSet(Target("y", "regression"), (X,), tuple(rules))


@on_engines()
@pytest.mark.parametrize("after", [True, False])
@pytest.mark.parametrize("below", [True, False])
def test_each_threshold_and_its_neighbours(dialect, after, below):
    huge = [2**53, 2**53 + 1, 2**53 + 3, 2**55 + 5, 2**60 - 1, 2**61 - 200, 2**62 + 513]
    thresholds = [0, 1e-300, 2e-7, 0.1, 0.3, 32, 86.11814605, 16777217, 1e300, *huge]
    thresholds = sorted({sign * t for t in thresholds for sign in (1, -1)})
    values = []
    for t in thresholds:
        values += [
            t,
            t - 1,
            t + 1,
            math.nextafter(t, -math.inf),
            math.nextafter(t, math.inf),
        ]
        if abs(t) < 1e38:
            values += [
                np.nextafter(np.float32(t), np.float32(to)) for to in (-1e38, 1e38)
            ]
    rows = Inputs.of([X], [{"x": value} for value in values])
    rules = steps([Cut(t, after) for t in thresholds], below)
    assert_agrees_on(engine_for(dialect), rules, rows)


@on_engines()
def test_a_float32_tenth_is_above_a_tenth(dialect):
    tenth = float(np.float32(0.1))
    assert predict(dialect, at_most(0.1), "float32", [tenth]) == ["out"]
    assert predict(dialect, at_most(0.1), "double", [0.1]) == ["in"]


@on_engines("duckdb", "postgres", "mysql", "clickhouse", "spark")
def test_a_wide_decimal_on_the_threshold(dialect):
    rng = random.Random(0)
    cuts = sorted({round(rng.uniform(0, 10 ** rng.randrange(6)), 3) for _ in range(60)})
    values = [Decimal(repr(cut)) for cut in cuts]
    for after in (True, False):
        rules = steps([Cut(cut, after) for cut in cuts], below=True)
        found = predict(dialect, rules, "DECIMAL(38, 18)", values)
        assert found == [n + (not after) for n in range(1, len(cuts) + 1)]


@on_engines("duckdb", "postgres", "mysql", "spark")
def test_a_long_decimal_is_its_nearest_double(dialect):
    values = [Decimal("32.000000000000000001"), Decimal("32.00000000000001")]
    assert predict(dialect, at_most(32), "DECIMAL(38, 18)", values) == ["in", "out"]


@on_engines()
@pytest.mark.parametrize("missing", [True, False])
def test_null_nan_and_codes_take_the_missing_branch(dialect, missing):
    column = replace(X, missing=(-200, 999.5, "?"))
    gaps = [None, -200.0, 999.5] + [math.nan] * engine_for(dialect).holds_nan
    found = predict(dialect, at_most(5, missing, column), "double", [5.0, 6.0, *gaps])
    assert found == ["in", "out"] + ["in" if missing else "out"] * len(gaps)


@on_engines("sqlite", "duckdb", "postgres", "clickhouse", "spark")
def test_infinity_is_present_and_no_threshold(dialect):
    rules = rules_for(X, Interval("x", missing=True, present=False))
    values = [None, math.nan, math.inf, -math.inf, 0.0]
    assert predict(dialect, rules, "double", values) == ["in"] * 2 + ["out"] * 3
    assert "inf" not in render(rules, "sql", dialect=dialect).lower()


@on_engines("sqlite", "duckdb", "postgres", "clickhouse", "spark")
@pytest.mark.parametrize("missing", [True, False])
@pytest.mark.parametrize("others", [True, False])
def test_nan_among_whole_number_categories_is_missing(dialect, missing, others):
    codes = Column("x", "category", (1, 2, 3))
    rules = rules_for(codes, Categories("x", frozenset({1, 2}), others, missing))
    found = predict(dialect, rules, "double", [1.0, 7.0, math.nan, None])
    assert [label == "in" for label in found] == [not others, others, missing, missing]


@pytest.mark.parametrize("declared", ["TEXT", "REAL", ""])
@pytest.mark.parametrize("missing", [True, False])
def test_sqlite_compares_numbers_that_were_imported_as_text(declared, missing):
    values = ["10", "9.5", "1e-3", "", "?"]
    found = predict("sqlite", at_most(9.5, missing), declared, values)
    assert found == ["out", "in", "in"] + ["in" if missing else "out"] * 2


@pytest.mark.parametrize("declared", ["TEXT", ""])
@pytest.mark.parametrize("missing", [True, False])
def test_sqlite_finds_codes_that_were_imported_as_text(declared, missing):
    codes = Column("x", "category", (0, 3, 4))
    rules = rules_for(codes, Categories("x", frozenset({0, 3}), missing=missing))
    found = predict("sqlite", rules, declared, ["3", "3.0", "0", "4", "?"])
    assert found == ["in", "in", "in", "out", "in" if missing else "out"]


def test_sqlite_reads_back_every_double():
    rng = random.Random(0)
    numbers = [86.11814605, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308]
    numbers += [round(rng.uniform(0, 100), 8) for _ in range(10_000)]
    numbers += [rng.random() * 10.0 ** rng.randint(-320, 308) for _ in range(3000)]
    values = ", ".join(f"({sqlite_double(number)})" for number in numbers)
    assert engine_for("sqlite").query(f"VALUES {values}") == [(n,) for n in numbers]
    assert sqlite_double(0.8) == "0.8"


@on_engines()
def test_regression_values_come_back_exactly(dialect):
    leaves = [1e12, 0.12345678901234567, 1e-30, 86.11814605, -3.0, 1e300]
    rules = steps([Cut(n, True) for n in range(len(leaves) - 1)], below=True)
    exact = (r._replace(prediction=leaves[r.id - 1]) for r in rules.rules)
    rules = replace(rules, rules=tuple(exact))
    found = predict(dialect, rules, "integer", range(len(leaves)))
    assert found == leaves and {type(value) for value in found} == {float}
