"""Restate two rule sets over the same columns, so that their conditions can be compared.

The same raw value can mean different things to them: "N/A" or -200 may be missing to
one only, and "Red" a spelling of "red" to one only. Each such value becomes a plain
value of the shared column, and each side's conditions say outright whether they take it.
"""

from dataclasses import replace
from itertools import islice, product
from typing import Any

from treecomp.errors import CheckFailed, TreecompError, quote
from treecomp.ir.columns import Column
from treecomp.ir.conditions import Categories, Condition, Cut, Interval
from treecomp.ir.rules import Rule, RuleSet

_MOST_PIECES = 100_000

Aligned = tuple[RuleSet, dict[int, Rule]]
"""The restated rules, and the original of each by its id. A rule may fall into pieces."""


def align(old: RuleSet, new: RuleSet) -> tuple[Aligned, Aligned]:
    shared = {column.name: column for column in old.inputs}
    for column in new.inputs:
        other = shared.get(column.name)
        shared[column.name] = _merged(other, column) if other else column
    return _restated(old, shared), _restated(new, shared)


def _merged(old: Column, new: Column) -> Column:
    kinds = [_kind(old), _kind(new)]
    if kinds[0] != kinds[1]:
        raise CheckFailed(
            f"{quote(new.name)} is a {kinds[0]} column in the old rules and a {kinds[1]} "
            "column in the new ones, so they do not take the same rows",
            "to compare them, give it one type in data.types and build again",
        )
    missing = tuple(code for code in new.missing if code in old.missing)
    if new.kind != "category":
        return replace(new, missing=missing)
    spellings = tuple(sorted(set(old.spellings) & set(new.spellings)))
    codes = [
        c for c in (*old.missing, *new.missing) if isinstance(c, str) == new.is_text
    ]
    values: set[Any] = {*old.codes, *new.codes, *codes} - {*missing, *dict(spellings)}
    return replace(
        new, categories=(*sorted(values),), spellings=spellings, missing=missing
    )


def _kind(column: Column) -> str:
    is_code = column.kind == "category" and not column.is_text
    return "whole-number category" if is_code else column.kind


def _restated(rules: RuleSet, shared: dict[str, Column]) -> Aligned:
    meanings = {c.name: _special_values(c, shared[c.name]) for c in rules.inputs}
    if not any(meanings.values()):
        restated = replace(rules, columns=(*shared.values(),))
        return restated, {rule.id: rule for rule in rules.rules}
    pieces = (
        (rule, conditions)
        for rule in rules.rules
        for conditions in product(
            *(_outright(t, meanings[t.column]) for t in rule.conditions)
        )
    )
    listed, originals = [], {}
    for number, (rule, conditions) in enumerate(
        islice(pieces, _MOST_PIECES + 1), start=1
    ):
        piece_id = number if rule.id > 0 else -number
        listed.append(rule._replace(id=piece_id, conditions=conditions))
        originals[piece_id] = rule
    if len(listed) > _MOST_PIECES:
        raise TreecompError(
            "these rule sets differ in too many codes for missing to compare",
            "build both with the same data.missing",
        )
    return RuleSet(rules.target, (*shared.values(),), tuple(listed)), originals


def _special_values(own: Column, shared: Column) -> dict[Any, Any]:
    """Plain values of the shared column that this side reads as another, or as missing."""
    meanings: dict[Any, Any] = dict(own.spellings) | dict.fromkeys(own.missing)
    if own.kind == "number":
        codes = (code for code in meanings if not isinstance(code, str))
        return dict.fromkeys(code for code in codes if code not in shared.missing)
    plain = set(shared.categories)
    return {value: meant for value, meant in meanings.items() if value in plain}


def _outright(condition: Condition, meanings: dict[Any, Any]) -> list[Condition]:
    """Disjoint pieces that take each special value just when its meaning is taken."""
    wrong = [
        v
        for v, meant in meanings.items()
        if condition.accepts(v) != condition.accepts(meant)
    ]
    if isinstance(condition, Categories):
        return [condition._replace(values=condition.values.symmetric_difference(wrong))]
    pieces: list[Condition] = [condition]
    for code in wrong:
        point = Interval(
            condition.column, Cut(code, after=False), Cut(code, after=True)
        )
        if condition.missing:
            pieces.append(point)
        else:
            pieces = [rest for piece in pieces for rest in piece.minus(point)]
    return pieces
