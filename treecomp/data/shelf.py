"""Keeping a column's batches so that its numbers are in memory only once."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from treecomp.data.raw import Raw

_GROWTH, _GROWTH_AT_FIRST, _FIRST_ROWS = 6, 32, 2**17
"""Generous, since room that is never written to takes no memory."""
_SHELVED = np.empty(0)


class Shelf:
    """The numbers of all batches go into one array, and need no joining later."""

    def __init__(self) -> None:
        self._numbers: NDArray[np.float64] = _SHELVED
        self._used = 0
        self._parts: list[tuple[Raw, slice | None]] = []

    def append(self, raw: Raw) -> None:
        if raw.numbers is None:
            self._parts.append((raw, None))
            return
        start, self._used = self._used, self._used + len(raw)
        if not start:  # A frame is a single batch, and its column is not copied.
            self._numbers = raw.numbers
        elif len(raw):
            if self._used > len(self._numbers):
                growth = _GROWTH_AT_FIRST if self._used < _FIRST_ROWS else _GROWTH
                larger = np.empty(self._used * growth)
                larger[:start] = self._numbers[:start]
                self._numbers = larger
            self._numbers[start : self._used] = raw.numbers
        self._parts.append((replace(raw, numbers=_SHELVED), slice(start, self._used)))

    def raws(self) -> list[Raw]:
        """The batches: as one, if all are plain numbers that were read the same way."""
        raws = [
            raw if rows is None else replace(raw, numbers=self._numbers[rows])
            for raw, rows in self._parts
        ]
        plain = all(raw.numbers is not None and raw.coded is None for raw in raws)
        if plain and len({(raw.kind, raw.mark) for raw in raws}) == 1:
            samples = dict(pair for raw in raws[::-1] for pair in raw.samples.items())
            numbers = self._numbers[: self._used]
            return [replace(raws[0], numbers=numbers, samples=samples)]
        return raws
