"""Settling what text alone leaves open: `1,234` and `01/02/2024`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from treecomp.data.dates import read_date, read_date_number
from treecomp.data.numbers import MARKS, read_number, split_unit
from treecomp.data.problems import BadValue
from treecomp.data.settings import ReadSettings
from treecomp.data.sources.base import DecimalHabit
from treecomp.errors import quote
from treecomp.ir.columns import Column

DATE_NUMBERS = "numbers"
"""The unit of dates that are written as numbers."""
_DATE_ORDERS = ("day-first", "month-first")
_DECIMALS = tuple(MARKS)
_DATE_GAPS = frozenset("/.-")
_UNUSUAL = {"point": "between semicolons", "comma": "without semicolons"}
_MONTHS, _THOUSAND = 12, 1000


@dataclass(frozen=True)
class Notation:
    """How a column of numbers or dates is written. `Column.notation` holds its text."""

    style: str | None = None
    """The decimal mark or the order of day and month, as the settings name them."""
    grouped: bool = False
    """Whether the other mark is known to separate thousands."""
    unit: str = ""
    gaps: frozenset[str] = frozenset()
    """What stands between day and month in the dates that the order holds for."""
    unusual: bool = False
    """Whether the mark was not the one that its file's separator suggests."""
    guessed: bool = False
    """Whether only habit speaks for the mark, so that `950` beside `1.200` outweighs it."""

    def text(self) -> str | None:
        if self == Notation("point"):
            return None
        parts = [
            self.style,
            self.grouped and "grouped",
            self.gaps and f"with {' or '.join(sorted(self.gaps))}",
            self.unusual and _UNUSUAL[self.style or "point"],
            self.unit and f"in {self.unit}",
        ]
        return " ".join(part for part in parts if part) or None

    @classmethod
    def parse(cls, text: str | None, dates: bool) -> Notation:
        head, _, unit = f" {text or ''}".partition(" in ")
        words = head.split()
        styles = [word for word in words if word in (_DATE_ORDERS if dates else MARKS)]
        default = None if dates else "point"
        return cls(
            styles[0] if styles else default,
            "grouped" in words,
            unit,
            _DATE_GAPS.intersection(words),
            "semicolons" in words,
        )

    def read(self, text: str, dates: bool) -> Any:
        """The text's value, or None if it has none."""
        first, second = _readings(text, dates, self.unit)
        if self.style in (_DATE_ORDERS[1], _DECIMALS[1]):
            return first if second is None else second
        return second if first is None else first


def _readings(text: str, dates: bool, unit: str) -> tuple[Any, Any]:
    if dates:
        return (read_date_number(text),) * 2 if unit else read_date(text)
    if unit and (amount := split_unit(text))[1] == unit:
        text = amount[0]
    return read_number(text)


def _gap(text: str) -> str:
    """The `/` of `1/2/2024`."""
    return text.strip().lstrip("0123456789")[:1]


@dataclass
class Evidence:
    """What a column's values show of their notation. It adds up across batches."""

    column: str
    dates: bool
    unit: str = ""
    proofs: dict[str, str] = field(default_factory=dict)
    """For each style, a value that can be read in no other."""
    open: dict[str | bool, str] = field(default_factory=dict)
    """Values that read differently by style: one for each gap, or with a comma and not."""
    grouped: bool = False
    gaps: set[str] = field(default_factory=set)
    """Those of the dates that prove their order."""
    short_whole: bool = False
    """Whether there is a number such as `950`, which grouping would leave bare."""
    early_cell: bool = False
    late_cell: bool = False
    """Whether a date that is not text would change, or be none, with its day as month."""

    @property
    def styles(self) -> tuple[str, ...]:
        return _DATE_ORDERS if self.dates else _DECIMALS

    def add(self, values: Iterable[Any]) -> None:
        for value in values:
            if isinstance(value, datetime):
                self.late_cell |= value.day > _MONTHS
                self.early_cell |= value.month != value.day <= _MONTHS
            elif not isinstance(value, str):
                self._add_certain(value)
            elif not value.isdigit() or len(value) < 4 and not self.short_whole:
                self._add_text(value)

    def _add_certain(self, value: Any) -> None:
        if not self.short_whole and type(value) in (int, float):
            self.short_whole = 0 < abs(value) < _THOUSAND and value % 1 == 0

    def _add_text(self, text: str) -> None:
        first, second = _readings(text, self.dates, self.unit)
        if first == second:
            self._add_certain(first)
        elif first is not None and second is not None:
            self.open.setdefault(_gap(text) if self.dates else "," in text, text)
        else:
            self.proofs.setdefault(self.styles[first is None], text)
            if self.dates:
                self.gaps.add(_gap(text))
            else:
                self.grouped |= ("." if first is None else ",") in text

    def settle(self, settings: ReadSettings, presumed: Notation) -> Notation:
        """The column's own proof, else the user's word, else what was presumed."""
        if len(self.proofs) > 1:
            raise self._unlike_proof([*self.proofs.values()][1])
        stated = settings.dates if self.dates else settings.decimal
        style = next(iter(self.proofs), stated or presumed.style)
        if style != presumed.style:
            presumed = Notation(style)
        settle = self._settle_order if self.dates else self._settle_mark
        return settle(presumed, bool(stated) and style == stated)

    def _settle_order(self, presumed: Notation, stated: bool) -> Notation:
        if self.proofs and self.early_cell and not (self.late_cell or self.open):
            raise BadValue(
                self.column,
                next(iter(self.proofs.values())),
                "as text, and date cells only for days up to 12: "
                "a spreadsheet may have swapped their day and month",
                "import the original file again, choosing the column's order of day and month\n"
                "if the date cells are right, enter the text ones as dates too",
            )
        gaps = presumed.gaps | self.gaps
        for text in self.open.values():
            if not stated and _gap(text) not in gaps:
                raise self._unlike_proof(text) if self.proofs else self.ambiguous(text)
        gaps = gaps.union(map(_gap, self.open.values()))
        return Notation(presumed.style, unit=self.unit, gaps=gaps)

    def _settle_mark(self, presumed: Notation, stated: bool) -> Notation:
        style, grouped = presumed.style, self.grouped or presumed.grouped or stated
        outweighed = presumed.guessed and self.short_whole and not self.proofs
        for text in self.open.values():
            if not (grouped or style and MARKS[style] in text and not outweighed):
                raise self.ambiguous(text)
        return Notation(style, grouped, self.unit)

    def _unlike_proof(self, text: str) -> BadValue:
        proof = next(iter(self.proofs.values()))
        why = f"which is not written the way that {quote(proof)} is"
        return BadValue(self.column, text, why, "write the whole column one way")

    def ambiguous(self, text: str) -> BadValue:
        key = "dates" if self.dates else "decimal"
        readings = _readings(text, self.dates, self.unit)
        first, second = (value.date() if self.dates else value for value in readings)
        one, other = self.styles
        return BadValue(
            self.column,
            text,
            f"which could be {first} or {second}",
            f"set `data.{key}: {one}` for {first}, or `data.{key}: {other}` for {second}",
            ("data", key),
        )


def file_notation(evidence: Iterable[Evidence], dates: bool) -> Notation | None:
    """What a file's columns prove together: no style if they differ, None if nothing."""
    proving = [one for one in evidence if one.dates == dates and one.proofs]
    styles = {style for one in proving for style in one.proofs}
    if len(styles) != 1:
        return Notation() if styles else None
    gaps = frozenset(gap for one in proving for gap in one.gaps)
    return Notation(styles.pop(), any(one.grouped for one in proving), gaps=gaps)


def settle_notations(
    evidence: Sequence[Evidence], settings: ReadSettings, habit: DecimalHabit
) -> dict[str, Notation]:
    """Each column's notation. One that shows none follows the rest of its file."""
    guess = Notation("point", guessed=habit != "point")
    presumed = {
        False: file_notation(evidence, dates=False)
        or (Notation() if habit == "likely comma" else guess),
        True: file_notation(evidence, dates=True) or Notation(),
    }
    settled = {
        one.column: one.settle(settings, presumed[one.dates]) for one in evidence
    }
    return {
        name: replace(notation, unusual=_is_unusual(notation, habit))
        for name, notation in settled.items()
    }


def _is_unusual(notation: Notation, habit: DecimalHabit) -> bool:
    return notation.style in MARKS and notation.style != habit.removeprefix("likely ")


def scoring_notation(
    column: Column, shown: Notation | None, habit: DecimalHabit
) -> Notation:
    """What to presume of a new file: training's notation, unless it may have another."""
    dates = column.kind != "number"
    trained = Notation.parse(column.notation, dates)
    if shown and shown.style:
        if shown.style != trained.style:
            return shown
        grouped = shown.grouped or trained.grouped
        return replace(shown, grouped=grouped, gaps=shown.gaps | trained.gaps)
    if dates:
        return trained
    if habit == "point":
        return Notation("point")
    if _is_unusual(trained, habit) and not trained.unusual:
        return Notation()
    ends = column.low, column.high
    small = all(isinstance(end, int | float) and abs(end) < _THOUSAND for end in ends)
    # In a column of whole numbers, 1.234 may well be thousands.
    if column.whole and not trained.grouped and (habit == "likely comma" or not small):
        return Notation()
    return replace(trained, guessed=not small)
