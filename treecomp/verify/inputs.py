"""Rows to run an output on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.cells import Cells, encode
from treecomp.ir.columns import Column

UNFIT = sentinel("UNFIT")
"""What a conversion gives for a value that its target cannot carry."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """Rows by column, under the rules' own names.

    Rows repeat few values, so each column is a pool and every row's index into it: work
    on a value is done once. Beside None, NaN and its missing codes, a pool holds:

    | Kind            | Values                                                 |
    |-----------------|--------------------------------------------------------|
    | number          | int, float (infinite too), Decimal, numpy.float32      |
    | date, timestamp | date, naive datetime                                   |
    | category        | str or int, as its categories are                      |
    | boolean         | bool                                                   |

    A missing code need not have its column's type: "?" may stand in a number column.
    """

    columns: tuple[Column, ...]
    pools: Mapping[str, Sequence[Any]]
    picks: Mapping[str, NDArray[np.integer[Any]]]
    count: int

    @classmethod
    def of(cls, columns: Sequence[Column], rows: Sequence[Mapping[str, Any]]) -> Inputs:
        pools = {column.name: [row[column.name] for row in rows] for column in columns}
        picks = dict.fromkeys(pools, np.arange(len(rows)))
        return cls(tuple(columns), pools, picks, len(rows))

    def values(self, name: str) -> list[Any]:
        """One column's value in every row."""
        return list(map(self.pools[name].__getitem__, self.picks[name].tolist()))

    def tuples(self) -> Iterator[tuple[Any, ...]]:
        """Every row, in the order of `columns`."""
        if not self.columns:
            return repeat((), self.count)
        return zip(*(self.values(column.name) for column in self.columns), strict=True)

    def row(self, index: int) -> dict[str, Any]:
        return {name: self.pools[name][at[index]] for name, at in self.picks.items()}

    def cells(self) -> dict[str, Cells]:
        """The rows as the reference evaluator takes them."""
        return {
            column.name: encode(column, self.pools[column.name])[
                self.picks[column.name]
            ]
            for column in self.columns
        }

    def carried(self, convert: Callable[[Column, Any], Any]) -> Inputs:
        """The rows as a target can hold them, such as rounded to float32.

        Rows with a value that converts to `UNFIT` are left out.
        """
        pools: dict[str, Sequence[Any]] = {}
        kept = np.ones(self.count, dtype=bool)
        for column in self.columns:
            pool = [convert(column, value) for value in self.pools[column.name]]
            fits = np.array([value is not UNFIT for value in pool], dtype=bool)
            kept &= fits[self.picks[column.name]]
            pools[column.name] = [None if value is UNFIT else value for value in pool]
        picks = {name: at[kept] for name, at in self.picks.items()}
        return Inputs(self.columns, pools, picks, int(kept.sum()))
