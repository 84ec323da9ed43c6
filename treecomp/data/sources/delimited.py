"""Delimited text. Arrow reads large clean stretches, and Python's `csv` all others."""

from collections.abc import Collection, Iterator, Sequence, Set
from itertools import chain, islice
from pathlib import Path

from treecomp.data.names import check_width
from treecomp.data.problems import LONGEST_ROW
from treecomp.data.settings import ReadSettings
from treecomp.data.sources import grid
from treecomp.data.sources.base import Batch, Source, read_ahead
from treecomp.data.sources.dialect import BadQuote, find_dialect
from treecomp.data.sources.text import chunks, split_lines
from treecomp.errors import TreecompError
from treecomp.feedback import note
from treecomp.threads import ahead
lazy from treecomp.data.sources.clean_text import CleanText

_HEAD = 2**16
_WORTH_ARROW = 2**17
"""Python reads this many characters in the time that Arrow takes to import."""
_SMALLEST_CHUNK, _CHUNK_PER_COLUMN, _LARGEST_CHUNK = 5 * 2**20, 2**16, 2**25
_MOST_AT_ONCE = 2**24
"""Characters that Arrow works on together. Each takes several bytes while it does."""

_Stretch = tuple[str, bool, Batch | None]
"""Some lines, whether they are the last, and what Arrow made of them."""


class Delimited(Source):
    typed = False

    def __init__(
        self, path: Path, settings: ReadSettings, expected: Collection[str]
    ) -> None:
        self._path, self._settings, self.name = path, settings, path.name
        self._noted = False
        lines = self._head_lines()
        for line in lines[:1]:  # Before each separator is tried on so many cells.
            check_width(max(map(line.count, "\t;|,")) + 1, self._at(1))
        width = settings.columns and len(settings.columns)
        self._dialect = find_dialect(
            lines[: grid.HEAD_ROWS], settings.separator, expected, width or None
        )
        self._head = self._dialect.head(lines)
        if not self._head and lines:
            raise self._bad_quote(1)
        self._header = grid.find_header(
            self._head, expected, settings.columns, self._at
        )
        self.names = tuple(self._header.positions)
        self._above = "".join(lines[: self._header_end(lines)])
        self._header_text = (
            lines[self._header.last_line - 1] if self._header.cells else ""
        )
        self.missing, self.wordlike = self._dialect.bare_gaps(
            chunks(path, settings.encoding, _SMALLEST_CHUNK), self._header_text
        )
        if self._dialect.separator == ";":  # The separator of decimal-comma countries.
            self.decimal = "likely comma"

    def _head_lines(self) -> list[str]:
        lines: list[str] = []
        for text in islice(chunks(self._path, self._settings.encoding, _HEAD), 16):
            lines += split_lines(text)
            if len(lines) >= grid.HEAD_ROWS:
                break
        return lines

    def _header_end(self, lines: list[str]) -> int:
        """The number of lines before the data. A name may hold a line break."""
        later = (line - 1 for line, _ in self._head if line > self._header.last_line)
        return next(
            later,
            self._header.last_line + "".join(self._header.cells or ()).count("\n"),
        )

    def _at(self, line: int) -> str:
        return f"{self.name}:{line}"

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        return self.batches_to_type(names, set(names))

    def batches_to_type(self, names: Sequence[str], spelt: Set[str]) -> Iterator[Batch]:
        return read_ahead(self._batches(names, set(names) - spelt))

    def _batches(self, names: Sequence[str], unspelt: Set[str]) -> Iterator[Batch]:
        for part in self._parts(self._tried(names, unspelt)):
            if isinstance(part, Batch):
                yield part
            else:
                rows = [cells for _, cells in part]
                yield grid.to_batch(rows, self._header.positions, names)

    def place(self, row: int) -> str:
        parts = self._parts((*stretch, None) for stretch in self._body())
        records = (r for part in parts if isinstance(part, list) for r in part)
        found = next(islice(records, row, None), None)
        return self._at(found[0]) if found else self.name

    def _tried(self, names: Sequence[str], unspelt: Set[str]) -> Iterator[_Stretch]:
        """Each stretch of the file, which Arrow tries as if it began with a row."""
        body = self._body()
        first = next(body)
        clean = None
        if len(first[0]) >= _WORTH_ARROW and self._dialect.is_plain:
            clean = CleanText(self._dialect, self._header, names)
            clean.find_fractions(first[0], unspelt)
        header = self._header_text.rstrip("\r\n")

        def attempt(stretch: tuple[str, bool]) -> _Stretch:
            text = stretch[0]
            if not clean or header and header in text or self._dialect.has_escape(text):
                return *stretch, None
            return *stretch, clean.read(text)

        at_once = _MOST_AT_ONCE // len(first[0]) if clean else 1
        return ahead(attempt, chain([first], body), at_once)

    def _parts(
        self, stretches: Iterator[_Stretch]
    ) -> Iterator[Batch | list[grid.Record]]:
        """Arrow's batch where it holds, and else the records."""
        line, unfinished = len(split_lines(self._above)) + 1, ""
        for text, is_last, batch in stretches:
            if unfinished and self._dialect.quote not in text:
                unfinished += text
                if is_last or len(unfinished) > LONGEST_ROW:
                    raise self._bad_quote(line)
                continue
            if unfinished:
                text, unfinished, batch = unfinished + text, "", None
            part: Batch | list[grid.Record]
            if batch:
                part, line = batch, line + batch.count
            else:
                lines, part = split_lines(text), []
                records = self._dialect.records(lines, line)
                try:
                    part.extend(grid.data_rows(records, self._header, self._at))
                    line += len(lines)
                except BadQuote as error:
                    unfinished, line = "".join(lines[error.line - line :]), error.line
                    if is_last or not error.unfinished or len(unfinished) > LONGEST_ROW:
                        raise self._bad_quote(line) from None
            if is_last and self._settings.footer_rows != 0:
                self._check_not_totals(text, line - 1)
            yield part

    def _body(self) -> Iterator[tuple[str, bool]]:
        """The text between header and footer, in chunks, and whether each is the last."""
        size = len(self.names) * _CHUNK_PER_COLUMN
        size = max(min(size, _LARGEST_CHUNK), _SMALLEST_CHUNK, len(self._above) + 1)
        pieces = chunks(self._path, self._settings.encoding, size)
        text = next(pieces, "")[len(self._above) :]
        for following in pieces:
            if len(following) < _WORTH_ARROW:  # Keep the whole footer in one chunk.
                text += following
            else:
                yield text, False
                text = following
        if self._settings.footer_rows is None:
            text = self._without_empty_end(text)
        for _ in range(self._settings.footer_rows or 0):
            text = text[: self._last_row(text)]
            if not text:
                break
        yield text.rstrip("\r\n") if self._header.width > 1 else text, True

    def _end_of_values(self, text: str) -> int:
        separator = self._dialect.separator
        return len(text.rstrip("\r\n \t" + (separator if len(separator) == 1 else "")))

    def _without_empty_end(self, text: str) -> str:
        """Spreadsheets leave rows of bare separators under a table.

        A single one may as well be a row with every value missing, and is kept.
        """
        end = self._end_of_values(text)
        last, *below = split_lines(text[end:]) or [""]
        empty = sum(self._dialect.separator in line for line in below)
        if empty < 2 or not end:
            return text
        if not self._noted:
            note(
                f"{self.name}: skipped {empty:,} rows of bare separators at the end; "
                "`data.footer_rows: 0` reads them"
            )
        self._noted = True
        return text[:end] + last

    def _last_row(self, text: str) -> int:
        """Where the last line that holds a value starts."""
        end = self._end_of_values(text)
        nearby = max(end - _HEAD, 0)
        return max(text.rfind("\n", 0, end), text.rfind("\r", nearby, end)) + 1

    def _check_not_totals(self, text: str, last_line: int) -> None:
        lines = split_lines(text[self._last_row(text) :])
        line = last_line - len(lines) + 1
        others = [
            cells
            for number, cells in self._head
            if self._header.last_line < number < line
        ]
        for _, cells in self._dialect.head(lines[:1]) if others else ():
            grid.check_not_totals(
                cells, others, self._at(line), self._settings.footer_rows or 0
            )

    def _bad_quote(self, line: int) -> TreecompError:
        quote = self._dialect.quote
        return TreecompError(
            f"a cell in this row opens a {quote} quote that is not closed where the cell ends",
            f"close it, and write a quote inside quoted text twice: {quote * 2}",
            place=self._at(line),
        )
