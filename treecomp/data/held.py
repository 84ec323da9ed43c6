"""A source's columns, reduced and held in memory batch by batch."""

from collections.abc import Mapping, Sequence

import numpy as np

from treecomp.data.raw import Raw, join
from treecomp.data.reduce import reduce
from treecomp.data.schema import Schema
from treecomp.data.shelf import Shelf
from treecomp.data.sources.base import Batch
from treecomp.data.survey import Survey
from treecomp.feedback import progress
from treecomp.ir.cells import Cells, Mask
from treecomp.ir.columns import Column
from treecomp.threads import each


class Held:
    def __init__(self, schema: Schema, names: Sequence[str]) -> None:
        self._schema = schema
        self._raws: dict[str, list[Raw]] = {}
        self._kept: Mask | None = None
        self._load(names)
        self.count = sum(map(len, self._raws[names[0]]))
        """The rows of the source."""

    def _load(self, names: Sequence[str]) -> None:
        source = self._schema.source
        shelves = {name: Shelf() for name in names}
        with progress(f"reading {source.name}", source.rows) as advance:
            for batch in source.batches_to_type(names, self._schema.distinct):
                self._add(batch, shelves)
                advance(batch.count)
        self._raws |= {name: shelf.raws() for name, shelf in shelves.items()}
        self._drop(names)

    def _add(self, batch: Batch, shelves: Mapping[str, Shelf]) -> None:
        def add(name: str) -> None:
            distinct = name in self._schema.distinct
            shelves[name].append(reduce(batch.columns[name], distinct))

        each(add, batch.columns, batch.count)

    def keep(self, rows: Mask) -> None:
        """From here on, survey and encode only these rows."""
        self._kept = rows
        self._drop(list(self._raws))

    def _drop(self, names: Sequence[str]) -> None:
        if (kept := self._kept) is None:
            return
        for name in names:
            raws = self._raws[name]
            parts = np.split(
                kept, np.cumsum([len(raw) for raw in raws[:-1]], dtype=int)
            )
            raws[:] = map(Raw.take, raws, parts, strict=True)

    def place(self, row: int) -> str:
        """The place of one of the kept rows."""
        if self._kept is not None:
            row = int(np.flatnonzero(self._kept)[row])
        return self._schema.source.place(row)

    @property
    def batches(self) -> list[list[Raw]]:
        """Each column's."""
        return list(self._raws.values())

    def survey(self, names: Sequence[str]) -> list[Survey]:
        wanted = self._schema.distinct.intersection(names)
        if again := [
            n for n in wanted if any(r.numbers is not None for r in self._raws[n])
        ]:
            self._load(sorted(again))
        surveys = [Survey(name) for name in names]
        for survey in surveys:
            for raw in self._raws[survey.name]:
                survey.add(raw)
        return surveys

    def encode(self, column: Column) -> Cells:
        encoder = self._schema.encoder(column)
        return join([encoder.encode(raw) for raw in self._raws[column.name]])

    def release(self, name: str) -> None:
        del self._raws[name]
