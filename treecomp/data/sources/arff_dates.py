"""An ARFF attribute's dates, whose format is a pattern of Java's SimpleDateFormat."""

import re
from collections.abc import Sequence
from datetime import datetime

from treecomp.data.dates import as_moment, short_text
from treecomp.data.problems import BadValue
from treecomp.errors import TreecompError, quote

_PART = re.compile(r"'([^']*)'|([A-Za-z])\2*|.")
_DIRECTIVES = {
    "yy": "%y",
    "y+": "%Y",
    "MM?": "%m",
    "MMM": "%b",
    "M+": "%B",
    "d+": "%d",
    "D+": "%j",
    "E{1,3}": "%a",
    "E+": "%A",
    "H+": "%H",
    "h+": "%I",
    "a+": "%p",
    "m+": "%M",
    "s+": "%S",
    "S{3,6}": "%f",
    "Z+|X+": "%z",
}


def has_year(pattern: str) -> bool:
    return any(part[2] in ("y", "Y") for part in _PART.finditer(pattern))


def iso_dates(
    cells: Sequence[str | None], pattern: str, column: str, file: str
) -> list[str | None]:
    """The cells as ISO text, which leaves nothing open."""
    form = "".join(_directive(part, column, file) for part in _PART.finditer(pattern))
    iso: dict[str | None, str] = {}
    for text in filter(None, dict.fromkeys(cells)):
        try:
            moment = as_moment(datetime.strptime(text, form))
        except ValueError, OverflowError, re.error:
            why = f"which does not follow its date format {quote(pattern)}"
            fix = 'correct it or the format, and write ? for "no value"'
            raise BadValue(column, text, why, fix) from None
        iso[text] = short_text(moment)
    return [iso.get(text) for text in cells]


def _directive(part: re.Match[str], column: str, file: str) -> str:
    if not part[2]:
        literal = part[0] if part[1] is None else part[1] or "'"
        return literal.replace("%", "%%")
    for letters, directive in _DIRECTIVES.items():
        if re.fullmatch(letters, part[0]):
            return directive
    raise TreecompError(
        f"the date format of {quote(column)} has {quote(part[0])}, which treecomp cannot read",
        "save the dates as yyyy-MM-dd HH:mm:ss, or list the column in `data.ignore`",
        place=file,
    )
