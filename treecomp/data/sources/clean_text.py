"""The fast route through stretches of delimited text with one row on each line."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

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

_SAMPLED_ROWS = 1_000
_BYTES_IN_CACHE = 2**20
_MINUS, _ZERO, _NINE, _LINE_END = b"-09\n"


class CleanText:
    """Splits one stretch after another into columns of text.

    A column of `unspelt` whose first rows prove to be fractions with a decimal point is
    then read straight into doubles, until a stretch holds anything else.
    """

    def __init__(
        self,
        dialect: Dialect,
        header: Header,
        names: Sequence[str],
        unspelt: Collection[str],
        threads: int,
    ) -> None:
        self._dialect, self._width, self._threads = dialect, header.width, threads
        self._keys = {name: str(header.positions[name]) for name in names}
        self._untried = [self._keys[name] for name in unspelt]
        self._fractions: dict[str, Raw] = {}

    def read(self, text: str) -> list[Batch]:
        """No batch, if anything needs a closer look."""
        first = self._dialect.head([text[: text.find("\n") + 1]])
        width = len(first[0][1]) if first else 0
        last_line = text[text.rfind("\n", 0, -1) + 1 :]
        if width < self._width or not self._dialect.head([last_line]):
            return []
        data = np.frombuffer(text.encode(), np.uint8)
        if self._fractions:
            if not _may_hold_code(data) and (batches := self._split(data, width)):
                return batches
            self._fractions = {}
        return self._split(data, width)

    def _split(self, data: NDArray[np.uint8], width: int) -> list[Batch]:
        keys = [str(index) for index in range(width)]
        beyond = keys[self._width :]
        kept = [*self._keys.values(), *beyond] or keys[:1]
        types = {k: pa.float64() if k in self._fractions else pa.string() for k in kept}
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(
                    column_names=keys,
                    use_threads=self._threads > 1,
                    block_size=len(data) // self._threads + 1,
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
            return []
        if table.num_rows != np.count_nonzero(data[:-1] == _LINE_END) + 1:
            return []
        if any(table[key].unique().to_pylist() != [""] for key in beyond):
            return []
        batches = []
        for part in table.to_batches():
            columns = {key: part[key] for key in self._keys.values()}
            for key, like in self._fractions.items():
                numbers = arrow.doubles(part[key])
                # Else there is an `inf`, a `nan`, or a whole number that was rounded.
                if (
                    not -EXACT_IN_DOUBLE
                    < numbers.min()
                    <= numbers.max()
                    < EXACT_IN_DOUBLE
                ):
                    return []
                columns[key] = replace(like, numbers=numbers)
            batches.append(
                Batch(len(part), {n: columns[k] for n, k in self._keys.items()})
            )
        self._find_fractions(table)
        return batches

    def _find_fractions(self, table: Any) -> None:
        while self._untried:
            key = self._untried.pop()
            raw = arrow.read_numbers(arrow.whole(table[key].slice(0, _SAMPLED_ROWS)))
            if raw and raw.coded is None and raw.mark == "." and "proof" in raw.samples:
                self._fractions[key] = raw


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
