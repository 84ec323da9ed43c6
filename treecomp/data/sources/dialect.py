"""How a delimited file separates and quotes its cells, and reading it line by line."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
lazy from _csv import Reader

from treecomp.data.problems import LONGEST_ROW
from treecomp.data.sources.grid import HEAD_ROWS, Record
from treecomp.data.words import BARE_GAPS, fold

_ALIGNED = {
    "spaces": re.compile(r'"([^"]*)"(?!\S)|(\S+)'),
    "wide spaces": re.compile(r'"([^"]*)"(?!\S)|(\S+(?: \S+)*)'),
}
_SEPARATORS = ("\t", ";", "|", ",", *_ALIGNED)
"""In the order that wins a tie: commas and spaces also stand inside cells."""


class BadQuote(Exception):
    """A quoted cell that runs on past its end."""

    def __init__(self, line: int, unfinished: bool) -> None:
        self.line = line
        self.unfinished = unfinished
        """Whether more text could still close it."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    padded: bool = False
    """Whether spaces stand between a separator and an opening quote."""

    @property
    def is_plain(self) -> bool:
        """Whether any CSV reader takes it."""
        return len(self.separator.encode()) == 1 and not self.padded

    def has_escape(self, text: str) -> bool:
        """Whether a backslash may be meant to escape a quote, which it does not in CSV."""
        return "\\" in text and f"\\{self.quote}" in text

    def records(self, lines: Sequence[str], first: int) -> Iterator[Record]:
        """The rows in some lines, of which the first has the number `first`."""
        if pattern := _ALIGNED.get(self.separator):
            for number, line in enumerate(lines, first):
                yield number, [a or b for a, b in pattern.findall(line)]
            return
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
        # With one more line, a quote left open always spans lines and so gets checked.
        reader, start = self._reader([*lines, "\n"], strict=False), 0
        try:
            for cells in reader:
                if start == len(lines):
                    break
                if reader.line_num > start + 1 or self.has_escape(lines[start]):
                    list(self._reader(lines[start : reader.line_num], strict=True))
                yield first + start, cells
                start = reader.line_num
        except csv.Error:
            raise BadQuote(first + start, reader.line_num > len(lines)) from None

    def _reader(self, lines: Sequence[str], strict: bool) -> Reader:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def head(self, lines: Sequence[str]) -> list[Record]:
        records: list[Record] = []
        with suppress(BadQuote):  # Reading the rows will report it.
            records.extend(islice(self.records(lines, 1), HEAD_ROWS))
        return records

    def bare_gaps(
        self, texts: Iterable[str], header: str
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """R and its like quote all text, so that a bare NA is never a word.

        Gives the words that are missing, and those that may be values.
        """
        if not header.rstrip().endswith(self.quote):
            return (), BARE_GAPS
        edge = re.escape(self.separator) + r"\r\n"
        bare, quoted = set(), set()
        for text in texts:  # All of the file, so that the order of rows has no say.
            for word in BARE_GAPS if "N" in text else ():
                if word not in quoted and word in text:
                    if f"{self.quote}{word}{self.quote}" in text:
                        quoted.add(word)
                    elif word not in bare and re.search(
                        rf"(?<![^{edge}]){re.escape(word)}(?![^{edge}])", text
                    ):
                        bare.add(word)
        return tuple(sorted(bare - quoted)), tuple(sorted(quoted))


def find_dialect(
    lines: Sequence[str],
    stated: str | None,
    expected: Collection[str],
    width: int | None,
) -> Dialect:
    """The dialect under which the expected names show and the rows are equally wide."""
    text, wanted = "".join(lines), set(map(fold, expected))
    if stated == "spaces":
        separators = list(_ALIGNED)
    elif stated:
        separators = ["\t" if stated == "tab" else stated]
    else:
        separators = [s for s in _SEPARATORS if s in text]

    def rank(dialect: Dialect) -> tuple[bool, bool, float]:
        rows = [cells for _, cells in dialect.head(lines) if cells]
        widths = Counter(map(len, reversed(rows))).most_common(1)
        usual, count = widths[0] if widths else (0, 0)
        if width is None:
            named = (row for row in rows if (len(row) > 1) == (usual > 1))
            fits = any(fold(cell) in wanted for row in named for cell in row)
        else:
            fits = usual == width
        return fits, usual > 1, round(count / max(len(rows), 1), 1)

    candidates = [_with_quoting(s, text, len(lines)) for s in separators or ","]
    best = max(candidates, key=rank) if len(candidates) > 1 else candidates[0]
    if stated:
        return best
    # One column has no separator, and spaces are one only where nothing else is.
    fits, several, _ = rank(best)
    if fits and several:
        return best
    aligned = [Dialect(separator) for separator in _ALIGNED]
    unused = [Dialect(s) for s in _SEPARATORS[:4] if s not in text][:1]
    if several:
        return max([best, *unused, *aligned], key=lambda d: rank(d)[0])
    return max([*unused, best, *aligned], key=rank)


def _with_quoting(separator: str, text: str, lines: int) -> Dialect:
    if separator in _ALIGNED:
        return Dialect(separator)
    edge = re.escape(separator)
    quote = '"'
    if "'" in text and quote not in text:
        quoted = re.findall(rf"(?m)(?:^|{edge}) *'[^'\n]*' *(?={edge}|\r?$)", text)
        quote = "'" if len(quoted) * 2 > lines else quote
    padded = f" {quote}" in text and re.search(rf"{edge} +{quote}[^{edge}\r\n]", text)
    return Dialect(separator, quote, bool(padded))
