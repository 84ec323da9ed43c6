"""One batch of one column, reduced so that no decision is made row by row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.cells import Cells, Mask
from treecomp.ir.columns import Kind

DAY = 86_400_000_000
"""In microseconds."""
DIGITS = "digits"
"""The key in `Raw.samples` of text that is nothing else."""


@dataclass(frozen=True)
class Opaque:
    """A list, a record or bytes: nothing that a rule can test."""

    type_name: str

    def __str__(self) -> str:
        return f"a value of type {self.type_name}"


@dataclass(frozen=True, eq=False)
class Raw:
    """Each row is one of the distinct `values`, or else one of the `numbers`."""

    values: Sequence[Any] = ()
    """None, text, bools, ints, floats, naive datetimes, timedeltas and `Opaque`."""
    codes: NDArray[Any] = field(default_factory=lambda: np.empty(0, np.uint8))
    """Indexes into `values`: one for each row, or for each `coded` row."""
    numbers: NDArray[np.float64] | None = None
    """The fast route: a double for each row. Never written to."""
    coded: Mask | None = None
    """Beside `numbers`, the rows that `codes` describe instead."""
    kind: Kind = "number"
    """What `numbers` count: themselves, or microseconds for a "timestamp"."""
    mark: str = ""
    """The decimal mark that was assumed, if `numbers` were text that has one."""
    samples: Mapping[str, str] = field(default_factory=dict)
    """Some of that text, by the kind of clue that it gives."""

    def __len__(self) -> int:
        return len(self.codes if self.numbers is None else self.numbers)

    def counts(self) -> list[int]:
        """The number of rows for each of `values`."""
        counts: list[int] = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return counts

    def spread(self, by_value: Cells, by_row: Cells | None = None) -> Cells:
        """A result for each row, from those for `values` and for `numbers`."""
        if by_row is None:
            spread: Cells = by_value.take(self.codes)
            return spread
        if self.coded is None:
            return by_row
        result = by_row.astype(by_value.dtype)
        result[self.coded] = by_value.take(self.codes)
        return result

    def take(self, keep: Mask) -> Raw:
        """Some rows, without the values that only the others had."""
        if self.numbers is None:
            kept = replace(self, codes=self.codes[keep])
        elif self.coded is None:
            return replace(self, numbers=self.numbers[keep])
        else:
            numbers, codes = self.numbers[keep], self.codes[keep[self.coded]]
            kept = replace(self, numbers=numbers, codes=codes, coded=self.coded[keep])
        return kept.without_unused()

    def without_unused(self) -> Raw:
        used = np.bincount(self.codes, minlength=len(self.values)) > 0
        if used.all():
            return self
        values = [self.values[code] for code in np.flatnonzero(used).tolist()]
        codes = (np.cumsum(used) - 1).astype(self.codes.dtype).take(self.codes)
        return replace(self, values=values, codes=codes)


def join(parts: Sequence[Cells]) -> Cells:
    """The cells of several batches as one array. A single batch is not copied."""
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
