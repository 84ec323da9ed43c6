"""The fast route through stretches of delimited text with one row on each line."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from treecomp.data import arrow
from treecomp.data.raw import Raw
from treecomp.data.sources.base import Batch
from treecomp.data.sources.dialect import Dialect
from treecomp.data.sources.grid import Header
from treecomp.ir.values import EXACT_IN_DOUBLE

_SOME_LINES = re.compile(r"(?:.*\n){1,256}")
_BYTES_IN_CACHE = 2**20
_MINUS, _ZERO, _NINE, _LINE_END = b"-09\n"


class CleanText:
    """Splits stretches into columns of text, on any thread."""

    def __init__(self, dialect: Dialect, header: Header, names: Sequence[str]) -> None:
        self._dialect, self._width = dialect, header.width
        self._keys = {name: str(header.positions[name]) for name in names}
        self._fractions: Mapping[str, Raw] = {}

    def find_fractions(self, first_rows: str, names: Collection[str]) -> None:
        """Those of these columns that prove to be fractions with a decimal point are
        read straight into doubles, until a stretch holds anything else."""
        lines = _SOME_LINES.match(first_rows) if names else None
        if lines and (batch := self.read(lines[0])):
            raws = {n: arrow.read_numbers(arrow.whole(batch.columns[n])) for n in names}
            self._fractions = {
                name: raw
                for name, raw in raws.items()
                if raw
                and raw.coded is None
                and raw.mark == "."
                and "proof" in raw.samples
            }

    def read(self, text: str) -> Batch | None:
        """None if anything needs a closer look."""
        first = self._dialect.head([text[: text.find("\n") + 1]])
        width = len(first[0][1]) if first else 0
        last_line = text[text.rfind("\n", 0, -1) + 1 :]
        if width < self._width or not self._dialect.head([last_line]):
            return None
        data = np.frombuffer(text.encode(), np.uint8)
        if fractions := self._fractions:
            if not _may_hold_code(data) and (
                batch := self._split(data, width, fractions)
            ):
                return batch
            self._fractions = {}
        return self._split(data, width, {})

    def _split(
        self, data: NDArray[np.uint8], width: int, fractions: Mapping[str, Raw]
    ) -> Batch | None:
        keys = [str(index) for index in range(width)]
        beyond = keys[self._width :]
        kept = [*self._keys.values(), *beyond] or keys[:1]
        types = dict.fromkeys(kept, pa.string())
        types |= {self._keys[name]: pa.float64() for name in fractions}
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(
                    column_names=keys, use_threads=False, block_size=len(data) + 1
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._dialect.separator, quote_char=self._dialect.quote
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=types,
                    include_columns=kept,
                    null_values=[],
                ),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != np.count_nonzero(data[:-1] == _LINE_END) + 1:
            return None
        if any(table[key].unique().to_pylist() != [""] for key in beyond):
            return None
        columns = {name: table[key] for name, key in self._keys.items()}
        for name, like in fractions.items():
            numbers = arrow.doubles(arrow.whole(columns[name]))
            # Else there is an `inf`, a `nan`, or a whole number that was rounded.
            if not -EXACT_IN_DOUBLE < numbers.min() <= numbers.max() < EXACT_IN_DOUBLE:
                return None
            columns[name] = replace(like, numbers=numbers)
        return Batch(table.num_rows, columns)


def _may_hold_code(data: NDArray[np.uint8]) -> bool:
    """Whether a cell may begin like `007`, which a double would not show."""
    if data[0] == _ZERO <= data[1] <= _NINE:
        return True
    for start in range(0, len(data), _BYTES_IN_CACHE):
        part = data[start : start + _BYTES_IN_CACHE + 2]
        found = part[:-2] - _MINUS > _NINE - _MINUS  # after none of `-./` or a digit
        found &= part[1:-1] == _ZERO
        found &= part[2:] - _ZERO < 10
        if found.any():
            return True
    return False
