"""What a column's cells show, summed over batches: range, gaps and more."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from treecomp.data.names import has_id_name, has_personal_name
from treecomp.data.sketch import Sketch, empty_sketch, hashes, union
from treecomp.ir.cells import Cells, count_missing, from_number
from treecomp.ir.columns import Column
from treecomp.ir.values import Number

_GLANCE = 64


@dataclass
class Profile:
    column: Column
    rows: int = 0
    missing_rows: int = 0
    low: Number = math.inf
    high: Number = -math.inf
    whole: bool = True
    rising: bool = True
    """Whether each row is above the one before it."""
    sketch: Sketch = field(default_factory=empty_sketch)
    """Of whole numbers under a name such as `id`."""

    def add(self, cells: Cells) -> None:
        missing = count_missing(self.column, cells)
        self.rows += len(cells)
        self.missing_rows += missing
        if not self.column.is_ordered or missing == len(cells):
            return
        if missing:
            cells = cells[cells == cells]
        # A glance settles most columns without a pass over every row.
        for part in cells[:_GLANCE], cells:
            self.whole = self.whole and _all_whole(part)
            self.rising = (
                self.rising
                and part[0] > self.high
                and bool((part[1:] > part[:-1]).all())
            )
        low, high = cells[[cells.argmin(), cells.argmax()]].tolist()
        self.low, self.high = min(self.low, low), max(self.high, high)
        if (
            self.whole
            and -math.inf < low <= high < math.inf
            and (has_id_name(self.column.name) or has_personal_name(self.column.name))
        ):
            self.sketch = union(self.sketch, hashes(cells))

    def __iadd__(self, later: Profile) -> Self:
        """Take in the profile of the rows that follow."""
        self.rows += later.rows
        self.missing_rows += later.missing_rows
        self.whole &= later.whole
        self.rising &= later.rising and later.low > self.high
        self.low, self.high = min(self.low, later.low), max(self.high, later.high)
        self.sketch = union(self.sketch, later.sketch)
        return self

    def describe(self) -> Column:
        """The column with its descriptive fields filled in."""
        column = self.column
        if self.low > self.high:
            return replace(column, missing_rows=self.missing_rows)
        return replace(
            column,
            low=from_number(column, self.low),
            high=from_number(column, self.high),
            whole=self.whole and column.kind == "number",
            missing_rows=self.missing_rows,
        )


def _all_whole(cells: Cells) -> bool:
    doubles = np.asarray(cells, np.float64)
    return bool((np.floor(doubles) == doubles).all())
