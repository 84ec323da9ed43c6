"""Seeded random rule sets and rows, as awkward as real ones get."""

import math
import random
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np

from treecomp.ir.boxes import escape
from treecomp.ir.columns import BOOLEANS, Column, Target
from treecomp.ir.conditions import Categories, Cut, Interval
from treecomp.ir.lower import lower
from treecomp.ir.rules import Rule, RuleSet
from treecomp.ir.tree import Node, Tree
from treecomp.ir.values import tidy
from treecomp.verify.inputs import Inputs
from treecomp.verify.probes import QUICK, probes

NAMES = [
    *["age (years)", "age-years", "class", "select", "row", "prediction", "好瓜"],
    *["rule_id", "confidence", "Loan Amount", "2nd", "it's", 'say "hi"', "a.b", "None"],
    *["a`b", "[x]", "100%", "{{y}}", "x*/", "back\\slash", "__proto__", "int", "x"],
]
TEXTS = [
    *["a,b", "O'Brien", "é", "a|b", "back\\slash", "end\\", "line\nbreak", '"""', "*/"],
    *["--", "${x}", "{{x}}", "{% endraw %}", "<b>", "好", "🌲", "\\u0041", "??/", "%s"],
    *[":name", "tab\t", "red", "Red", "red ", "e", "01", "1", "null", "constructor"],
]
NUMBERS = [
    *[0, 1, -1, 32, 10000, 0.1, 0.3, 0.8, 1.75, -2.5, 2e-7, 86.11814605, 1e12],
    *[0.12345678901234567, 0.30000000000000004, 16777217, 1e-300, 1e300, -1e22],
    *[2**53, 2**53 + 1, 2**60 + 1, -(2**60) - 1],
]
LABELS = [(0, 1), (10, 20, 30), ("01", "1"), ("no", "yes"), BOOLEANS, (0.5, 1.5)]
KINDS = ["number", "number", "text", "text", "codes", "boolean", "date", "timestamp"]


def random_rules(seed, *, shape=None, task=None, size=None, prefix=None, kinds=KINDS):
    """A rule set; what is left as None is chosen by the seed.

    `shape` is "tree" or "list", `size` about how many rules are learned, and `prefix` how
    many overrides and abstentions go before them.
    """
    rng = random.Random(seed)
    shape = shape or rng.choice(["tree", "tree", "list"])
    task = task or rng.choice(["classification"] * 3 + ["regression"])
    size = size or rng.choice([2, 3, 6, 12, 30])
    prefix = rng.choice([0, 0, 1, 3]) if prefix is None else prefix
    names = rng.sample(NAMES, rng.randint(2, 6) if size < 100 else 12)
    columns = tuple(_column(rng, name, rng.choice(kinds)) for name in names)
    target = _target(rng, task)
    if shape == "tree":
        rules = _tree(rng, target, columns, size)
    else:
        rules = _list(rng, target, columns, size)
    written = [_written(rng, rules, -n) for n in range(1, prefix + 1)]
    return replace(rules, rules=(*written, *rules.rules))


def lone_root(task="classification"):
    return random_rules(0, shape="tree", task=task, size=1, prefix=0)


def big_tree(leaves=5000, seed=0):
    """A bushy tree over plain names."""
    rng = random.Random(seed)
    kinds = ["number"] * 8 + ["text", "boolean"]
    columns = tuple(_column(rng, f"x{n}", kind) for n, kind in enumerate(kinds))
    return _tree(rng, Target("y", labels=("a", "b", "c")), columns, leaves)


def chain(depth=1200, width=3):
    """A tree with a leaf at every level, which tests `width` columns in turn."""
    rng = random.Random(depth)
    target = Target("y", labels=("a", "b"))
    columns = tuple(Column(f"x{n}", "number") for n in range(width))
    nodes = [Node(None, None, **_outcome(rng, target))]
    for level in range(depth):
        name, cut = f"x{level % width}", Cut(level + 0.5, after=True)
        parent, label = len(nodes) - 1, level % 2
        below, above = Interval(name, high=cut), Interval(name, low=cut, missing=True)
        nodes.append(Node(parent, below, **_outcome(rng, target, label)))
        nodes.append(Node(parent, above, **_outcome(rng, target, 1 - label)))
    return lower(Tree("gini", tuple(nodes)), target, columns)


def random_inputs(rules, count, seed=0):
    """Rows that mix every column's edge values freely, unlike probes."""
    rng = np.random.default_rng(seed)
    edges = probes(rules, QUICK)
    picks = {
        name: rng.integers(len(pool), size=count) for name, pool in edges.pools.items()
    }
    return Inputs(edges.columns, edges.pools, picks, count)


def _column(rng, name, kind):
    if kind == "text":
        values = sorted(rng.sample(TEXTS, rng.choice([2, 3, 5, 12])))
        others = {f"  {value}".upper(): value for value in values[: rng.choice([0, 2])]}
        missing = rng.choice([(), (), ("",), ("", "?")])
        spellings = tuple(sorted(others.items()))
        return Column(name, "category", tuple(values), spellings, missing)
    if kind == "codes":
        values = rng.sample([-1, 0, 1, 2, 3, 10, 75001, 2**60, 2**60 + 1], 4)
        missing = rng.choice([(), (), (-9,)])
        return Column(name, "category", tuple(sorted(values)), missing=missing)
    if kind == "boolean":
        return Column(name, "boolean", BOOLEANS)
    codes = [(), (), (), (-200,), ("?",), ("", -999.5)] if kind == "number" else [()]
    return Column(name, kind, missing=rng.choice(codes))


def _target(rng, task):
    if task == "regression":
        return Target("price (€)", task)
    labels = rng.choice([*LABELS, *[tuple(sorted(rng.sample(TEXTS, 3)))] * 3])
    return Target(rng.choice(["y", 'is it */ "ok"?']), task, labels)


def _outcome(rng, target, label=None):
    """The fields that a rule and a node share."""
    if target.task == "regression":
        values = [1e12, 0.12345678901234567, 0.0, -3.0, 1e-30, rng.uniform(-99, 99)]
        return {"prediction": rng.choice(values), "support": 5, "spread": rng.random()}
    counts = [rng.choice([0, 0, 1, 2, 7]) for _ in target.labels]
    label = rng.randrange(len(counts)) if label is None else label
    counts[label] += rng.randint(8, 30)
    return {
        "prediction": target.labels[label],
        "probabilities": tuple(count / sum(counts) for count in counts),
        "support": sum(counts),
        "counts": tuple(counts),
    }


def _threshold(rng, column):
    if column.kind == "date":
        return date(1960, 1, 1) + timedelta(rng.randrange(30_000))
    if column.kind == "timestamp":
        fraction = rng.choice([0, 0, 500_000, 123_456])
        return datetime(1960, 1, 1) + timedelta(0, rng.randrange(2**31), fraction)
    if rng.random() < 0.4:
        return rng.choice(NUMBERS)
    value = round(rng.uniform(-100, 100), rng.choice([0, 1, 3, 17]))
    return tidy(math.nextafter(value, 0) if rng.random() < 0.05 else value)


def _split(rng, column):
    """Conditions that share out the column's domain."""
    name = column.name
    if column.is_ordered:
        if rng.random() < 0.08:
            return [Interval(name, missing=True, present=False), Interval(name)]
        cut = Cut(_threshold(rng, column), after=rng.random() < 0.7)
        left = rng.random() < 0.5
        return [
            Interval(name, high=cut, missing=left),
            Interval(name, low=cut, missing=not left),
        ]
    values = rng.sample(column.categories, len(column.categories))
    ways = rng.choice([2, 2, len(values)])
    groups = [frozenset(values[start::ways]) for start in range(ways)]
    if rng.random() < 0.1:
        groups, gaps = [frozenset(values), frozenset()], 1
    else:
        gaps = rng.randrange(ways)
    parts = [Categories(name, g, missing=n == gaps) for n, g in enumerate(groups)]
    if column.kind == "category":
        rest = frozenset(values) - groups[0]
        parts[0] = parts[0]._replace(values=rest, others=True)
    return rng.sample(parts, len(parts))


def _tree(rng, target, columns, leaves):
    nodes = []
    stack = [(None, None, {}, leaves)]
    while stack:
        parent, condition, box, size = stack.pop()
        nodes.append(Node(parent, condition, **_outcome(rng, target)))
        for _ in range(100 if size > 1 else 0):
            column = rng.choice(columns)
            known = box.get(column.name, column.domain)
            parts = _split(rng, column)
            if len(parts) > size or any((known & part).is_empty for part in parts):
                continue
            ends = [0, *sorted(rng.sample(range(1, size), len(parts) - 1)), size]
            for n, part in enumerate(parts):
                inside = box | {column.name: known & part}
                stack.append((len(nodes) - 1, part, inside, ends[n + 1] - ends[n]))
            break
    criterion = "gini" if target.labels else "squared error"
    return lower(Tree(criterion, tuple(nodes)), target, columns)


def _conditions(rng, columns):
    conditions = []
    for column in rng.sample(columns, min(len(columns), rng.choice([1, 2, 2, 3]))):
        first, second = (rng.choice(_split(rng, column)) for _ in range(2))
        both = first & second
        conditions.append(first if both.is_empty or rng.random() < 0.6 else both)
    return tuple(conditions)


def _list(rng, target, columns, size):
    """A first-match list in which every rule can be reached."""
    by_name = {column.name: column for column in columns}
    kept = []
    for _ in range(3 * size):
        conditions = _conditions(rng, columns)
        box = {condition.column: condition for condition in conditions}
        if (
            len(kept) < size - 1
            and escape(box, kept, by_name) is not None
            and escape({}, [*kept, conditions], by_name) is not None
        ):
            kept.append(conditions)
    rules = [
        Rule(number, conditions, **_outcome(rng, target))
        for number, conditions in enumerate([*kept, ()], start=1)
    ]
    return RuleSet(target, columns, tuple(rules))


def _written(rng, rules, number):
    conditions, reason = _conditions(rng, rules.columns), rng.choice(TEXTS)
    if rng.random() < 0.4:
        return Rule(number, conditions, None, reason=reason)
    return Rule(number, conditions, **_outcome(rng, rules.target), reason=reason)
