"""Read the text of a rules file into a checked rule set."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from treecomp.errors import TreecompError, quote, suggest
from treecomp.feedback import note
from treecomp.ir.columns import BOOLEANS, Column, Target
from treecomp.ir.conditions import Categories, Condition, Cut, Interval
from treecomp.ir.consistency import (
    check_column,
    check_outcome,
    check_rule_set,
    check_sections,
    check_target,
    check_value,
)
from treecomp.ir.fingerprint import fingerprint
from treecomp.ir.passes import merge_conditions
from treecomp.ir.plain import HIGH_KEYS, LOW_KEYS
from treecomp.ir.rules import Rule, RuleSet
from treecomp.ir.schema import VALIDATOR, RulesFile
from treecomp.ir.support import without_counts
from treecomp.ir.tree import Branch, Candidate, Node, Tree
from treecomp.ir.values import tidy
from treecomp.validation import explain

_Entry = Mapping[str, Any]
_Columns = Mapping[str, Column]


def parse(text: str) -> RuleSet:
    stored = _validated(text)
    with _in("target"):
        check_target(target := stored["target"])
    columns: dict[str, Column] = {}
    for column in stored["columns"]:
        if column.kind == "boolean":
            column = replace(column, categories=BOOLEANS)
        with _in(f"column {quote(column.name)}"):
            check_column(column, columns)
        columns[column.name] = column
    listed = []
    for entry in stored["rules"]:
        with _in(f"rule {entry['id']}"):
            listed.append(_rule(entry, target, columns))
    rules = RuleSet(
        target, (*columns.values(),), tuple(listed), provenance=stored.get("provenance")
    )
    rules = merge_conditions(rules)
    kept = {rule.id for rule in rules.rules}
    for rule in listed:
        if rule.id not in kept:
            note(f"rule {rule.id} is left out: no row can meet all of its conditions")
    if stored.get("fingerprint") in (None, fingerprint(rules)):
        with _in("tree"):
            tree = _tree(stored["tree"], target, columns) if "tree" in stored else None
        rules = replace(rules, tree=tree, evaluation=stored.get("evaluation"))
        check_sections(rules)
    else:
        rules = without_counts(rules)
        note(
            "these rules were edited after they were built, so they have a new "
            "fingerprint, and their stored tree, supports and evaluation no longer apply"
        )
    check_rule_set(rules)
    return rules


def _validated(text: str) -> RulesFile:
    try:
        return VALIDATOR.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        is_object = text.lstrip().startswith("{")
        if first["type"] == "json_invalid" and is_object:
            line = re.search(r"line (\d+)", first["msg"])
            raise TreecompError(
                f"not valid JSON: {first['ctx']['error']}",
                "mend that line, or build the file again",
                place=line[1] if line else None,
            ) from None
        raw = from_json(text) if is_object else {}
        version = raw.get("format")
        if version is None:
            raise TreecompError(
                'this is not a treecomp rules file: it has no "format" number',
                "give the .json output of `treecomp build`",
            ) from None
        if isinstance(version, int) and version > 1:
            raise TreecompError(
                f"this file has format {version}, from a later treecomp",
                "upgrade treecomp to read it",
            ) from None
        problem = explain(error, raw)
        problem.setting = ()  # a key of this file, not of a config
        raise problem from None


@contextmanager
def _in(part: str) -> Iterator[None]:
    try:
        yield
    except TreecompError as error:
        raise TreecompError(f"{part}: {error.cause}", error.fix) from None


def _rule(entry: _Entry, target: Target, columns: _Columns) -> Rule:
    conditions = tuple(_condition(test, columns) for test in entry["conditions"])
    for test in entry["conditions"]:
        if test.get("missing") and test.keys() == {"column", "missing"}:
            raise TreecompError(
                f"this condition takes every value of {quote(test['column'])}",
                'for "is missing", add "in": []; otherwise remove the condition',
            )
    rule = Rule(**{**entry, "conditions": conditions})
    check_outcome(rule, target)
    if rule.prediction is None:
        return rule
    if target.task == "regression":
        return rule._replace(prediction=float(rule.prediction))
    if not rule.probabilities:
        certain = (float(label == rule.prediction) for label in target.labels)
        return rule._replace(probabilities=tuple(certain))
    return rule


def _column(name: str, columns: _Columns) -> Column:
    if name not in columns:
        raise TreecompError(
            f'{quote(name)} is not in "columns"', suggest(name, columns)
        )
    return columns[name]


def _condition(entry: _Entry, columns: _Columns) -> Condition:
    column = _column(entry["column"], columns)
    name, missing = column.name, entry.get("missing", False)
    keys = entry.keys() - {"column", "missing"}
    if column.is_ordered and keys == {"in"} and not entry["in"]:
        return Interval(name, missing=missing, present=False)
    if column.is_ordered and keys <= LOW_KEYS.keys() | HIGH_KEYS.keys():
        interval = Interval(name, missing=missing)
        for key in keys:
            check_value(entry[key], column)
            cut = Cut(tidy(entry[key]), (LOW_KEYS | HIGH_KEYS)[key])
            low, high = (cut, None) if key in LOW_KEYS else (None, cut)
            interval &= Interval(name, low, high, missing)
        return interval
    if not column.is_ordered and keys in ({"in"}, {"not_in"}):
        (key,) = keys
        for value in entry[key]:
            check_value(value, column)
        listed = Categories(name, frozenset(entry[key]), key == "not_in", missing)
        return listed & column.domain
    raise TreecompError(
        f"this condition does not suit {quote(name)}, a {column.kind} column",
        'use ">", ">=", "<" or "<="' if column.is_ordered else 'use "in" or "not_in"',
    )


def _tree(stored: _Entry, target: Target, columns: _Columns) -> Tree:
    def branch(entry: _Entry) -> Branch:
        condition = _condition(entry["condition"], columns)
        return Branch(**{"support": 0, "counts": (), **entry, "condition": condition})

    def candidate(entry: _Entry) -> Candidate:
        _column(entry["column"], columns)
        branches = tuple(map(branch, entry.get("branches", ())))
        return Candidate(**{**entry, "branches": branches})

    def node(entry: _Entry) -> Node:
        typed = {
            "condition": entry["condition"] and _condition(entry["condition"], columns),
            "candidates": tuple(map(candidate, entry.get("candidates", ()))),
        }
        built = Node(**{**entry, **typed})
        check_outcome(built, target)
        return built

    return Tree(stored["criterion"], tuple(map(node, stored["nodes"])))
