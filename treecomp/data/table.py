"""A typed, encoded table: what reading gives and learning takes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.cells import Cells
from treecomp.ir.columns import Column, Target
from treecomp.ir.provenance import Provenance


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    """The features, in the order of the source."""
    cells: Mapping[str, Cells]
    target: Target
    y: NDArray[Any]
    """Indexes into `target.labels`, or finite doubles for regression; never missing."""
    weight: NDArray[np.float64] | None = None
    """Positive, with a mean of 1 in the table as it was read."""
    provenance: Provenance = Provenance()

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: NDArray[Any]) -> Table:
        """Some rows, under the same columns and labels."""
        return replace(
            self,
            cells={name: cells[rows] for name, cells in self.cells.items()},
            y=self.y[rows],
            weight=None if self.weight is None else self.weight[rows],
        )
