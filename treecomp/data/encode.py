"""Encoding a batch by given columns.

Each distinct value is brought to the column's own type and then goes through
`ir.cells.encode`, which defines what it means. What cannot be brought there is an error.
"""

import unicodedata
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np

from treecomp.data.dates import read_date, short_text
from treecomp.data.missing import MissingWords
from treecomp.data.notation import Notation
from treecomp.data.numbers import MARKS, plain_number
from treecomp.data.problems import BadValue, correct_or_missing
from treecomp.data.raw import DAY, Opaque, Raw
from treecomp.data.words import (
    LOOSE_BOOLEAN_WORDS,
    as_text,
    fold,
    is_gap,
    is_never_a_category,
)
from treecomp.ir import cells as ir
from treecomp.ir.columns import Column

_WRONG = sentinel("_WRONG")
_KIND_WORDS = {"boolean": "true or false", "timestamp": "a date or a timestamp"}


def shortcut_holds(
    kind: str, notation: Notation | None, assumed: str, mark: str
) -> bool:
    """Whether the fast route, which assumed a kind and a decimal mark, read right."""
    if notation is None or (kind == "number") != (assumed == "number"):
        return False
    if notation.unit == "%":  # A sheet's bare number is a hundredth of what it shows.
        return False
    return not (mark and notation.grouped and MARKS[notation.style or "point"] != mark)


class Encoder:
    def __init__(self, column: Column, missing: MissingWords, typed: bool) -> None:
        self.column, self._missing, self._typed = column, missing, typed
        self.is_dates = column.kind in ("date", "timestamp")
        self.notation = Notation.parse(column.notation, self.is_dates)

    def encode(self, raw: Raw) -> ir.Cells:
        """The cells of a batch that is all distinct values, or whose shortcut holds."""
        numbers = raw.numbers
        if numbers is not None:
            if self.column.kind == "date":
                numbers = numbers // DAY
            elif self.column.kind == "number" and (codes := self._missing_numbers):
                numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
            if raw.coded is None:
                return numbers
        return raw.spread(ir.encode(self.column, self.values(raw)), numbers)

    @cached_property
    def _missing_numbers(self) -> list[float]:
        numbers = {v for v in self.column.missing if not isinstance(v, str)}
        return [float(n) for n in numbers | self._missing.numbers if float(n) == n]

    def values(self, raw: Raw) -> list[Any]:
        """The distinct values in the column's own type."""
        column = self.column
        if column.is_text:
            convert = self._text
        elif column.kind == "boolean":
            convert = _boolean
        else:
            convert = self._moment if self.is_dates else self._number
        converted: list[Any] = []
        for value in raw.values:
            if value is None or value in column.missing or value in self._missing:
                converted.append(None)
            elif (result := convert(value)) is not _WRONG:
                converted.append(result)
            elif is_gap(value):
                converted.append(None)
            else:
                raise self._wrong(value)
        return converted

    def _number(self, value: Any) -> Any:
        if isinstance(value, str):
            number = self.notation.read(value, dates=False)
            if number is None:
                return _WRONG
            return None if number in self._missing else number
        if self.notation.unit == "%" and not self._typed:
            why = "but a sheet holds 30% as 0.3, and the rules take it as 30"
            raise BadValue(self.column.name, value, why, "save the sheet as CSV")
        return value if isinstance(value, int | float) else _WRONG

    def _moment(self, value: Any) -> Any:
        if isinstance(value, str) or self.notation.unit and type(value) in (int, float):
            value = self.notation.read(as_text(value), dates=True)
        if not isinstance(value, datetime):
            return _WRONG
        return value.date() if self.column.kind == "date" else value

    def _text(self, value: Any) -> Any:
        codes = self.column.codes
        if isinstance(value, str):
            if value in codes or self._typed:
                return value
            if self.column.notation == "exact":
                return value or None
            if is_never_a_category(value):
                return None
            # In a file, padding and the way that an accent is stored
            # come from what saved it, whatever training saw.
            return self._by_look.get(_look(value), value.strip())
        if isinstance(value, Opaque):
            return _WRONG
        # A reader has typed what was text: find the one category that it can have been.
        if isinstance(value, datetime) and short_text(value) in codes:
            return short_text(value)
        if isinstance(value, timedelta) or not self._typed and as_text(value) in codes:
            return as_text(value)
        fitting = self._by_typed_value.get((isinstance(value, bool), value), set())
        if len(fitting) == 1:
            return self.column.categories[min(fitting)]
        return _WRONG if fitting or self._typed else as_text(value)

    @cached_property
    def _by_look(self) -> dict[str, Any]:
        return {_look(str(text)): text for text in self.column.codes}

    @cached_property
    def _by_typed_value(self) -> dict[tuple[bool, Any], set[int]]:
        index: dict[tuple[bool, Any], set[int]] = {}
        for text, code in self.column.codes.items():
            value: Any = plain_number(text)
            if value is None:
                value = LOOSE_BOOLEAN_WORDS.get(
                    fold(str(text)), read_date(str(text))[0]
                )
            index.setdefault((isinstance(value, bool), value), set()).add(code)
        return index

    def _wrong(self, value: Any) -> BadValue:
        column = self.column
        wanted = _KIND_WORDS.get(column.kind, f"a {column.kind}")
        if column.kind == "category":
            wanted = "text" if column.is_text else "a whole number"
        elif column.kind == "number" and self.notation.unit:
            wanted += f" in {self.notation.unit}"
        fix = "correct it"
        if isinstance(value, str):
            fix = correct_or_missing(value)
        if self.is_dates and plain_number(value) is not None:
            fix = "if it is a spreadsheet's serial number, format the column as dates"
        return BadValue(
            column.name,
            value,
            f"which is not {wanted}",
            fix,
            ("data", "missing") if isinstance(value, str) else (),
        )


def _look(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def _boolean(value: Any) -> Any:
    if isinstance(value, str):
        return LOOSE_BOOLEAN_WORDS.get(fold(value).removesuffix(".0"), _WRONG)
    return bool(value) if value in (0, 1) else _WRONG
