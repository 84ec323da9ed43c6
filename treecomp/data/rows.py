"""Reading rows by the columns of stored rules, batch by batch."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.data.encode import Encoder, shortcut_holds
from treecomp.data.missing import missing_by_column
from treecomp.data.names import match_names
from treecomp.data.notation import Evidence, file_notation, scoring_notation
from treecomp.data.raw import Raw
from treecomp.data.reduce import reduce
from treecomp.data.settings import ReadSettings
from treecomp.data.sources.base import Batch, Source
from treecomp.errors import TreecompError, quote, suggest
from treecomp.feedback import note
from treecomp.ir.cells import Cells
from treecomp.ir.columns import Column
from treecomp.ir.values import Category
from treecomp.threads import each


class RowReader:
    """Encodes a source's batches by given columns, and counts categories that are new."""

    def __init__(
        self, source: Source, columns: Sequence[Column], settings: ReadSettings
    ) -> None:
        self._source, self._settings = source, settings
        self.names = _find_all(source, [column.name for column in columns])
        """Each column's name in the source."""
        missing = missing_by_column(source, settings)
        self.encoders: dict[str, Encoder] = {}
        self._evidence: dict[str, Evidence] = {}
        for column in columns:
            name = self.names[column.name]
            renamed = column if name == column.name else replace(column, name=name)
            self.encoders[column.name] = encoder = Encoder(
                renamed, missing[name], source.typed
            )
            if column.is_ordered:
                notation = encoder.notation
                self._evidence[column.name] = Evidence(
                    name, encoder.is_dates, notation.unit
                )
        self.unseen: dict[str, Counter[Category]] = {}

    def reduce(self, batch: Batch) -> dict[str, Raw]:
        """The batch's columns, ready for their encoders."""

        def one(name: str) -> Raw:
            return reduce(
                batch.columns[self.names[name]], distinct=name not in self._evidence
            )

        raws = dict(
            zip(self.encoders, each(one, self.encoders, batch.count), strict=True)
        )
        self._settle_notations(raws)
        for name, raw in raws.items():
            encoder = self.encoders[name]
            assumed = encoder.column.kind, encoder.notation, raw.kind, raw.mark
            if raw.numbers is not None and not shortcut_holds(*assumed):
                raws[name] = reduce(batch.columns[self.names[name]], distinct=True)
        return raws

    def _settle_notations(self, raws: Mapping[str, Raw]) -> None:
        already_read = {
            n: list(e.open.values()) for n, e in self._evidence.items() if e.open
        }
        for name, evidence in self._evidence.items():
            evidence.add([*raws[name].values, *raws[name].samples.values()])
        shown = {d: file_notation(self._evidence.values(), d) for d in (False, True)}
        for name, evidence in self._evidence.items():
            if evidence.open or evidence.proofs:
                encoder, habit = self.encoders[name], self._source.decimal
                presumed = scoring_notation(
                    encoder.column, shown[evidence.dates], habit
                )
                notation = evidence.settle(self._settings, presumed)
                if name in already_read and notation.style != encoder.notation.style:
                    raise evidence.ambiguous(already_read[name][0])
                encoder.notation = notation

    def encode(self, raws: Mapping[str, Raw]) -> dict[str, Cells]:
        def one(name: str) -> Cells:
            encoder, raw = self.encoders[name], raws[name]
            cells = encoder.encode(raw)
            if encoder.column.kind == "category" and not encoder.column.unlisted:
                self._count_unseen(name, raw)
            return cells

        rows = max(map(len, raws.values()), default=0)
        return dict(zip(raws, each(one, raws, rows), strict=True))

    def _count_unseen(self, name: str, raw: Raw) -> None:
        encoder = self.encoders[name]
        known = encoder.column.codes
        if all(value in known for value in raw.values):
            return
        for value, rows in zip(encoder.values(raw), raw.counts(), strict=True):
            if value is not None and value not in known:
                self.unseen.setdefault(name, Counter())[value] += rows


def report_unseen(unseen: Mapping[str, Mapping[Category, int]]) -> None:
    for name, rows in sorted(unseen.items()):
        note(
            f"column {quote(name)} has values that training never saw, such as "
            f"{quote(max(rows, key=rows.__getitem__))}, in {sum(rows.values()):,} of its rows"
        )


def _find_all(source: Source, names: Sequence[str]) -> dict[str, str]:
    found = match_names(names, source.names)
    # One column cannot stand for two that differ only in case.
    claimed = Counter(found.values())
    absent = [
        n for n in names if n not in found or found[n] != n and claimed[found[n]] > 1
    ]
    if absent:
        others = [name for name in source.names if name not in claimed]
        hint = suggest(absent[0], others)
        raise TreecompError(
            f"{source.name} has no column {', '.join(map(quote, absent))}, which the rules need",
            (
                hint
                if hint.endswith("?")
                else "add it, with empty cells where a value is unknown"
            ),
        )
    return found


@dataclass(frozen=True, eq=False)
class Rows:
    """Every row of a source, in order."""

    count: int
    cells: Mapping[str, Cells]
    y: NDArray[Any] | None
    """Label codes, -1 if missing and one past the labels if new, or doubles with NaN
    for regression. None if the source has no target."""
    weight: NDArray[np.float64] | None
    unseen: Mapping[str, Mapping[Category, int]]
    """By column, the rows of each category that training did not see."""
