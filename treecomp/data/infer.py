"""Deciding a column's type from its survey."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import chain
from typing import Any, Literal

from treecomp.data.dates import read_date
from treecomp.data.missing import MissingWords
from treecomp.data.notation import DATE_NUMBERS, Evidence
from treecomp.data.numbers import (
    is_bound,
    is_code,
    is_ledger_negative,
    read_number,
    split_unit,
)
from treecomp.data.problems import BadValue, correct_or_missing, type_setting
from treecomp.data.raw import DIGITS, Opaque
from treecomp.data.settings import TypeName
from treecomp.data.survey import Survey
from treecomp.data.words import BOOLEAN_WORDS, as_text
from treecomp.errors import quote

Look = Literal[
    "number",
    "code",
    "amount",
    "marked",
    "date",
    "timestamp",
    "duration",
    "boolean",
    "text",
]

_FEW_VALUES = 12
_MAJORITY = 4
"""A column is otherwise numeric with this many numbers to each word."""
_MOST_UNITS = 3
_ENOUGH_TEXT = 500


@dataclass(frozen=True)
class Finding:
    """A column's type, before its notation and categories are settled."""

    type: TypeName | Literal["timestamp", "opaque"]
    evidence: Evidence | None = None
    note: str | None = None


def look(value: Any) -> Look:
    """What a value would be on its own."""
    if isinstance(value, str):
        if read_number(value) != (None, None):
            return "code" if is_code(value) else "number"
        if value.strip().lower() in BOOLEAN_WORDS:
            return "boolean"
        first, second = read_date(value)
        if not (moment := first or second):
            if is_ledger_negative(value) or is_bound(value):
                return "marked"
            return "amount" if split_unit(value)[1] else "text"
        value = moment
    if isinstance(value, Opaque):
        return "text"
    if isinstance(value, timedelta):
        return "duration"
    if isinstance(value, datetime):
        return "date" if value.time() == time() else "timestamp"
    return "boolean" if isinstance(value, bool) else "number"


def infer(
    survey: Survey, stated: TypeName | None, missing: MissingWords, typed: bool
) -> Finding:
    """The type that the user stated, or else the one that a person would see."""
    values = list(survey.present(missing))
    if any(isinstance(value, Opaque) for value in values):
        return Finding("opaque")
    if stated in ("category", "exact", "boolean"):
        return Finding(stated)
    looks = _looks(values)
    if "duration" in looks:
        raise _duration(survey.name, looks["duration"][0])
    kinds = {*looks, *survey.shortcuts}
    if stated is None:
        if finding := _unordered(survey, looks, kinds, typed):
            return finding
        stated = "date" if kinds & {"date", "timestamp"} else "number"
    units = Counter(split_unit(value)[1] for value in looks.get("amount", ()))
    unit = units.most_common(1)[0][0] if units and stated == "number" else ""
    if stated == "date" and kinds == {"number"}:
        unit = DATE_NUMBERS
    evidence = Evidence(survey.name, stated == "date", unit)
    evidence.add(chain(values, survey.samples.values()))
    return Finding(
        "timestamp" if stated == "date" and "timestamp" in kinds else stated, evidence
    )


def _looks(values: Sequence[Any]) -> dict[str, list[Any]]:
    looks: dict[str, list[Any]] = {}
    for seen, value in enumerate(values):
        looks.setdefault(look(value), []).append(value)
        if seen % _ENOUGH_TEXT == 0 and len(looks.get("text", ())) * 2 > seen > 0:
            return {"text": list(values)}
    return looks


def _unordered(
    survey: Survey, looks: dict[str, list[Any]], kinds: set[str], typed: bool
) -> Finding | None:
    """The finding for a column that is not all numbers or all dates."""
    values = [value for group in looks.values() for value in group]
    is_typed_text = typed and values and all(isinstance(v, str) for v in values)
    if kinds == {"boolean"}:
        return Finding("category" if is_typed_text else "boolean")
    if typed and ("", DIGITS) in survey.samples and _text_is_digits(survey):
        return Finding("category")  # So that it is surveyed again, value by value.
    if kinds == {"number"} and is_typed_text and _are_codes(survey):
        fix = type_setting(survey.name, "number")
        text = f"column {quote(survey.name)} holds digits as text, so they are categories; {fix} reads numbers"
        return Finding("category", note=text)
    if kinds <= {"number"} or kinds <= {"date", "timestamp"}:
        return None
    if "code" in kinds and all(
        as_text(v).strip().isdigit() for v in looks.get("number", ())
    ):
        return Finding("category")
    if kinds == {"number", "code"}:
        raise _codes_or_numbers(survey.name, looks["code"][0])
    dates = looks.get("date", []) + looks.get("timestamp", [])
    numbers = looks.get("number", []) + looks.get("code", [])
    amounts = looks.get("amount", [])
    if len({split_unit(amount)[1] for amount in amounts}) > _MOST_UNITS:
        amounts = []
    is_dates = len(dates) > len(numbers + amounts)
    if survey.shortcuts:
        is_dates = "number" not in survey.shortcuts
        if not is_dates and len(survey.shortcuts) > 1:
            return Finding("category")  # So that it is surveyed again, value by value.
    regular = set(dates if is_dates else numbers + amounts)
    odd = [value for value in values if value not in regular]
    if not survey.shortcuts and not _are_strays(survey, odd, regular, looks):
        return Finding("category")
    if not survey.shortcuts and not is_dates and _has_few_values(survey, values):
        mixed = f"column {quote(survey.name)} has few values and {quote((odd or amounts)[0])} is not a number, so all are categories"
        return Finding("category", note=mixed)
    raise _mixed(survey.name, odd, amounts, is_dates)


def _are_strays(
    survey: Survey, odd: list[Any], regular: set[Any], looks: dict[str, list[Any]]
) -> bool:
    """Whether the odd values are exceptions in a column of numbers or dates."""
    if len(regular) >= _MAJORITY * len(odd) or len(regular) > len(odd) == 1:
        return True
    if len(regular) <= _FEW_VALUES:
        return False
    odd_rows, rows = (sum(map(survey.counts.__getitem__, v)) for v in (odd, regular))
    return rows >= _MAJORITY * odd_rows or len(odd) == len(looks.get("marked", ()))


def _are_codes(survey: Survey) -> bool:
    """Text that is all digits was made text by choice: no gap or fraction forced it.

    Unless its values differ in length and seldom repeat, as amounts do and codes do not.
    """
    if not _text_is_digits(survey):
        return False
    texts = [value for value in survey.counts if isinstance(value, str)]
    rows = sum(survey.counts[text] for text in texts)
    return len(set(map(len, texts))) < 2 or len(texts) <= max(_FEW_VALUES, rows / 2)


def _text_is_digits(survey: Survey) -> bool:
    texts = (value for value in survey.counts if isinstance(value, str))
    return not survey.marks and all(map(str.isdigit, texts))


def _has_few_values(survey: Survey, values: Sequence[Any]) -> bool:
    rows = sum(survey.counts[value] for value in values)
    return len(values) <= 3 or len(values) <= min(_FEW_VALUES, rows / 2)


def _duration(name: str, value: timedelta) -> BadValue:
    fix = (
        "convert it to a number of days, hours or seconds, or list it in `data.ignore`\n"
        f"to keep every value as text, set {type_setting(name, 'category')}"
    )
    why = "a duration, which rules can compare only as a number of some unit"
    return BadValue(name, value, why, fix, ("data", "types"))


def _codes_or_numbers(name: str, code: str) -> BadValue:
    why = "a code with a leading zero, but other values have a sign or a fraction"
    fix = f"set {type_setting(name, 'category')} for codes, or {type_setting(name, 'number')}"
    return BadValue(name, code, why, fix, ("data", "types"))


def _mixed(name: str, odd: list[Any], amounts: list[str], is_dates: bool) -> BadValue:
    keep = f"to keep every value as text, set {type_setting(name, 'category')}"
    if not odd:
        unit = split_unit(amounts[0])[1]
        fix = f"to read numbers in {unit}, set {type_setting(name, 'number')}\n{keep}"
        return BadValue(
            name, amounts[0], "a number with a unit", fix, ("data", "types")
        )
    why = f"but its other values are {'dates' if is_dates else 'numbers'}"
    fix = f"{correct_or_missing(odd[0])}\n{keep}"
    return BadValue(name, odd[0], why, fix, ("data", "missing"))
