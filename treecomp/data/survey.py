"""What a column holds, summed over batches: all that deciding its type needs."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from treecomp.data.problems import MOST_CATEGORIES
from treecomp.data.raw import DAY, Raw
from treecomp.data.words import is_gap, may_have_gaps
from treecomp.ir.columns import Kind


@dataclass
class Survey:
    name: str
    counts: dict[Any, int] = field(default_factory=dict)
    """The rows of each distinct value. Once `is_full`, only gaps are still added."""
    shortcuts: set[Kind] = field(default_factory=set)
    """The kinds of the values that took the fast route, and so are not in `counts`."""
    samples: dict[tuple[str, str], str] = field(default_factory=dict)
    """Text that took the fast route, by its assumed decimal mark and its kind of clue."""

    @property
    def marks(self) -> set[str]:
        """The decimal marks that the fast route assumed."""
        return {mark for mark, _ in self.samples if mark}

    @property
    def is_full(self) -> bool:
        return len(self.counts) > MOST_CATEGORIES

    def add(self, raw: Raw) -> None:
        if raw.values and (not self.is_full or may_have_gaps(raw.values)):
            self._count(zip(raw.values, raw.counts(), strict=True))
        if raw.numbers is None:
            return
        if raw.kind == "timestamp":
            self.shortcuts.add("timestamp" if np.any(raw.numbers % DAY > 0) else "date")
        else:
            self.shortcuts.add("number")
        for clue, text in raw.samples.items():
            self.samples.setdefault((raw.mark, clue), text)

    def __iadd__(self, later: Survey) -> Self:
        self._count(later.counts.items())
        self.shortcuts |= later.shortcuts
        self.samples = later.samples | self.samples
        return self

    def present(self, missing: Container[Any]) -> dict[Any, int]:
        """The counts of the values that would not be missing among numbers."""
        pairs = self.counts.items()
        return {v: rows for v, rows in pairs if not is_gap(v) and v not in missing}

    def _count(self, pairs: Iterable[tuple[Any, int]]) -> None:
        counts, full = self.counts, self.is_full
        for value, rows in pairs:
            if not full or is_gap(value):
                counts[value] = counts.get(value, 0) + rows
