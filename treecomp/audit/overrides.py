"""Put a person's own rules, and abstentions, ahead of the learned ones."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import compress, count
from typing import Any

import numpy as np

from treecomp.audit.settings import Given, Override, Test
from treecomp.audit.training_rows import recount
from treecomp.data.table import Table
from treecomp.errors import Setting, TreecompError, quote, suggest
from treecomp.feedback import note
from treecomp.ir.columns import Column, Target
from treecomp.ir.conditions import Categories, Condition, Cut, Interval
from treecomp.ir.reach import reaches
from treecomp.ir.rules import Rule, RuleSet
from treecomp.ir.support import without_counts
from treecomp.ir.values import Label, Number, tidy
from treecomp.validation import key_text

# For each word: whether it bounds from below, and its cut's `after`.
_BOUNDS = {
    "above": (True, True),
    "at_least": (True, False),
    "at_most": (False, True),
    "below": (False, False),
}
_EXAMPLES = {
    "number": "18 or 2.5",
    "date": "2024-01-05",
    "timestamp": "2024-01-05 09:30",
}


def amend(
    rules: RuleSet,
    overrides: Sequence[Override],
    abstain: bool,
    table: Table | None = None,
) -> RuleSet:
    """The rules behind the overrides, in their order, and then the abstentions.

    Given the training table, supports are counted again.
    """
    stored = [rule for rule in rules.rules if rule.origin != "learned"]
    learned = rules.rules[len(stored) :]
    abstentions = []
    if abstain and all(rule.origin != "abstention" for rule in stored):
        inputs = replace(rules, rules=learned).inputs
        abstentions = [_abstention(c, table) for c in inputs if c.kind == "category"]
    columns = dict(rules.column) | {c.name: c for c in (table.columns if table else ())}
    written = [
        _rule(override, rules.target, columns, ("overrides", index))
        for index, override in enumerate(overrides)
    ]
    prefix = _merged(written, stored, abstentions)
    amended = replace(rules, columns=(*columns.values(),), rules=(*prefix, *learned))
    stored_ids = [rule.id for rule in stored]
    if [rule.id for rule in prefix] == stored_ids:
        return rules if prefix == stored else amended  # at most a reason is new
    amended = replace(amended, evaluation=None)
    _report_idle(replace(amended, rules=(*prefix, learned[0]._replace(conditions=()))))
    if table is not None:
        return recount(amended, table)
    note("the config changes the stored rules, so their figures no longer apply")
    if [rule.id for rule in prefix[: len(prefix) - len(abstentions)]] == stored_ids:
        return amended  # an abstention takes no training row
    return without_counts(amended)


def _merged(
    written: list[Rule], stored: list[Rule], abstentions: list[Rule]
) -> list[Rule]:
    """The written order holds. A stored rule keeps its id, and its turn if not written."""

    def meaning(rule: Rule) -> object:
        return frozenset(rule.conditions), rule.prediction

    new_ids = count(min((rule.id for rule in stored), default=0) - 1, -1)
    restated = set(map(meaning, written))
    merged, waiting = [], list(stored)
    for rule in written:
        same = next((old for old in waiting if meaning(old) == meaning(rule)), None)
        if same is None:
            merged.append(rule._replace(id=next(new_ids)))
            continue
        before = waiting[: waiting.index(same)]
        before = [old for old in before if meaning(old) not in restated]
        merged += [*before, same._replace(reason=rule.reason)]
        waiting = [old for old in waiting if old not in (*before, same)]
    return merged + waiting + [r._replace(id=next(new_ids)) for r in abstentions]


def _report_idle(rules: RuleSet) -> None:
    reached = {reach.rule.id for reach in reaches(rules)}
    for rule in rules.rules:
        if rule.id not in reached and rule.origin == "override":
            note(
                f"override {rule.id} ({quote(rule.reason)}) can never fire: "
                "earlier overrides take every row that it matches"
            )
        elif rule.id not in reached and rule.origin == "learned":
            note("no learned rule can ever fire: the overrides take every row")


def _abstention(column: Column, table: Table | None) -> Rule:
    seen = column.categories
    if table is not None:  # a fold has seen only some of the column's categories
        rows = np.bincount(table.cells[column.name], minlength=len(seen))
        seen = tuple(compress(seen, rows))
    unseen = Categories(column.name, frozenset(seen), others=True)
    return Rule(0, (unseen,), None, reason="a category that training never saw")


def _rule(
    override: Override, target: Target, columns: dict[str, Column], at: Setting
) -> Rule:
    """The override as a rule. Categories that it introduces are added to `columns`."""
    conditions = []
    for name, test in override.when.items():
        place = (*at, "when", name)
        if name not in columns:
            raise _error(place, "this is not an input column", suggest(name, columns))
        if columns[name].is_ordered:
            condition: Condition = _interval(test, columns[name], place)
        else:
            columns[name] = _widened(columns[name], test.new or (), place)
            condition = _categories(test, columns[name], place)
        if condition.is_empty:
            cause = "no value meets this test, so the override can never fire"
            raise _error(place, cause, "check its limits")
        conditions.append(condition)
    prediction = _prediction(override.then, target, (*at, "then"))
    certain = tuple(float(label == prediction) for label in target.labels)
    return Rule(0, tuple(conditions), prediction, certain, reason=override.reason)


def _error(place: Setting, cause: str, fix: str) -> TreecompError:
    return TreecompError(f"{key_text(place)}: {cause}", fix, setting=place)


def _interval(test: Test, column: Column, place: Setting) -> Interval:
    bounds = [(word, getattr(test, word)) for word in _BOUNDS]
    if test.none_of or test.new or len(test.one_of or ()) > 1:
        cause = f"a {column.kind} column takes one value or limits, not a list"
        raise _error(place, cause, f"use {', '.join(_BOUNDS)}")
    if test.one_of:
        if _ordered(test.one_of[0], column.kind, place) in column.missing:
            cause = f"{test.one_of[0]} stands for a missing value in this column"
            raise _error(place, cause, "write {missing: true}")
        bounds += [("at_least", test.one_of[0]), ("at_most", test.one_of[0])]
    bounds = [(word, given) for word, given in bounds if given is not None]
    missing = bool(test.missing)
    interval = Interval(
        column.name, missing=missing, present=bool(bounds) or not missing
    )
    for word, given in bounds:
        is_low, after = _BOUNDS[word]
        cut = Cut(_ordered(given, column.kind, place), after)
        low, high = (cut, None) if is_low else (None, cut)
        interval &= Interval(column.name, low, high, missing)
    return interval


def _ordered(given: Given, kind: str, place: Setting) -> Any:
    text = str(given)
    with suppress(ValueError, OverflowError):
        if kind == "date":
            return date.fromisoformat(text)
        if kind == "timestamp":
            moment = datetime.fromisoformat(text)
            return (
                moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
            )
        number: Number = float(text)
        if abs(number) < 2**63 and text.lstrip("+-").isdigit():
            number = int(text)
        if math.isfinite(number):
            return tidy(number)
    raise _error(
        place,
        f"{quote(given)} is not a {kind}",
        f"write it as {_EXAMPLES[kind]}; a limit is written {{below: …}} or {{at_least: …}}",
    )


def _widened(column: Column, new: Sequence[Given], place: Setting) -> Column:
    if not new:
        return column
    if column.kind == "boolean":
        raise _error(place, "a boolean has no new values", "write true or false")
    added: set[Any] = {
        str(value) if column.is_text else _ordered(value, "number", place)
        for value in new
    }
    if any(isinstance(value, float) or value in column.missing for value in added):
        cause = "a new category must be like the others, and not a spelling of missing"
        raise _error(place, cause, "correct it, or use {missing: true}")
    added -= column.codes.keys()
    return replace(column, categories=tuple(sorted({*column.categories, *added})))


def _categories(test: Test, column: Column, place: Setting) -> Categories:
    if any(getattr(test, word) is not None for word in _BOUNDS):
        cause = f"a {column.kind} column has no order"
        raise _error(place, cause, "list its values, or use none_of")
    spelt = {_key(text): column.categories[code] for text, code in column.codes.items()}

    def named(values: Sequence[Given]) -> frozenset[Any]:
        keys = [_key(value, column.kind == "boolean") for value in values]
        if unknown := [key for key in keys if key not in spelt]:
            fixes = [suggest(unknown[0], spelt)] if spelt else []
            if column.kind == "category":
                fixes.append("if it is meant, list it under `new`")
            fix = "\n".join(fixes)
            lack = "the rules do not list" if column.unlisted else "training never saw"
            raise _error(place, f"{lack} {quote(unknown[0])} here", fix)
        return frozenset(spelt[key] for key in keys)

    name, missing = column.name, bool(test.missing)
    wanted = (test.one_of or ()) + (test.new or ())
    only_missing = missing and not test.none_of
    taken = Categories(name, named(wanted), not (wanted or only_missing), missing)
    return (
        taken & Categories(name, named(test.none_of or ()), True, True) & column.domain
    )


def _key(value: object, any_case: bool = False) -> str:
    """A value as a config would write it."""
    return str(value).lower() if any_case or isinstance(value, bool) else str(value)


def _prediction(given: Given, target: Target, place: Setting) -> Label:
    if target.task == "regression":
        return float(_ordered(given, "number", place))
    labels = {_key(label): label for label in target.labels} | dict(target.spellings)
    key = _key(given, any_case=isinstance(target.labels[0], bool))
    if key not in labels:
        cause = f"{quote(given)} is not a label of {quote(target.name)}"
        raise _error(place, cause, suggest(given, target.labels))
    return labels[key]
