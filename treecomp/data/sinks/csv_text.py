"""CSV in UTF-8."""

from collections.abc import Iterable, Sequence
from typing import IO, Any

from treecomp.data.raw import Raw
from treecomp.data.sinks.fields import csv_field
from treecomp.data.sources.base import Batch
lazy from treecomp.data.sinks.arrow_lines import arrow_lines


def write_csv(batches: Iterable[Batch], file: IO[bytes]) -> None:
    for index, batch in enumerate(batches):
        if not index:
            file.write(_lines([[csv_field(name)] for name in batch.columns]))
        columns = list(batch.columns.values())
        if all(isinstance(column, Sequence | Raw) for column in columns):
            file.write(_lines([fields(column) for column in columns]))
        else:
            file.write(arrow_lines(columns, batch.count))


def fields(column: Sequence[Any] | Raw) -> list[str]:
    if not isinstance(column, Raw):
        return list(map(csv_field, column))
    distinct = fields(column.values)
    return [distinct[code] for code in column.codes.tolist()]


def _lines(columns: list[list[str]]) -> bytes:
    text = "".join(",".join(row) + "\n" for row in zip(*columns, strict=True))
    return text.encode(errors="backslashreplace")
