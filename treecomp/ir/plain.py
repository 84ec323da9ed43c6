"""The IR as plain JSON values: the form that is stored and fingerprinted."""

import json
from dataclasses import MISSING, fields
from datetime import date
from typing import Any

from treecomp.ir.conditions import Categories, Condition
from treecomp.ir.rules import Rule
from treecomp.ir.tree import Node
from treecomp.ir.values import tidy

LOW_KEYS = {">": True, ">=": False}
HIGH_KEYS = {"<=": True, "<": False}
"""How a bound is written, with its cut's `after`."""


def to_json(value: object) -> str:
    """One line of JSON. Fields that hold their default are left out."""
    return _ENCODER.encode(plain(value))


def plain(value: Any) -> Any:
    """Rules, nodes and conditions, by name. The encoder would list them, as it does any tuple."""
    if not isinstance(value, tuple):
        return value
    if isinstance(value, Condition):
        return _condition(value)
    if isinstance(value, Node | Rule):
        return _without_defaults(value._asdict(), value._field_defaults)
    are_conditions = value and isinstance(value[0], Condition)
    return list(map(_condition, value)) if are_conditions else value


def _unknown_to_encoder(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    defaults = {field.name: field.default for field in fields(value)}
    held = {name: getattr(value, name) for name in defaults}
    return _without_defaults(held, defaults)


def _without_defaults(held: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {k: plain(v) for k, v in held.items() if v != defaults.get(k, MISSING)}


def _condition(condition: Condition) -> dict[str, Any]:
    entry: dict[str, Any] = {"column": condition.column}
    if isinstance(condition, Categories):
        entry["not_in" if condition.others else "in"] = sorted(condition.values)
    elif not condition.present:
        entry["in"] = []
    else:
        if low := condition.low:
            entry[">" if low.after else ">="] = tidy(low.value)
        if high := condition.high:
            entry["<=" if high.after else "<"] = tidy(high.value)
    if condition.missing:
        entry["missing"] = True
    return entry


_ENCODER = json.JSONEncoder(
    ensure_ascii=False,
    allow_nan=False,
    check_circular=False,
    default=_unknown_to_encoder,
)
