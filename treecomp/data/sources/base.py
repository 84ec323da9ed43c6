"""What every source of rows provides."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, Literal

from treecomp.data.settings import TypeName
from treecomp.data.words import BARE_GAPS

CELLS_IN_BATCH = 2_000_000
_BATCHES_AHEAD = 3  # with only one, each side waits out the other's slow batches

DecimalHabit = Literal["point", "likely point", "likely comma"]


@dataclass(frozen=True)
class Batch:
    count: int
    columns: Mapping[str, Any]
    """Each a Python sequence, a NumPy array or an Arrow array, of `count` values."""


class Source(ABC):
    name: str
    """For messages and provenance: never a folder, host or password."""
    names: tuple[str, ...]
    """The columns, in order."""
    typed: bool = True
    """Whether text is text on purpose, unlike in a file where people type cells."""
    types: Mapping[str, TypeName] = {}
    """The types that the source declares, where its values do not show them."""
    missing: tuple[str, ...] = ()
    """Words that the source's own syntax marks as "no value"."""
    wordlike: tuple[str, ...] = BARE_GAPS
    """Those of the words that other files mark so which may be real values here."""
    decimal: DecimalHabit = "likely point"
    """The decimal mark that the format requires or suggests."""
    rows: int | None = None
    """The number of rows, where that is known without reading them."""

    @abstractmethod
    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        """These columns of every row, in order. Each call starts from the top."""

    def batches_to_type(self, names: Sequence[str], spelt: Set[str]) -> Iterator[Batch]:
        """As `batches`, but a column that need not be `spelt` may come as `Raw` already."""
        return self.batches(names)

    def place(self, row: int) -> str:
        """Where the row with this index is, for a message. It may be slow."""
        return f"{self.name}, row {row + 1}"

    def rows_in_batch(self) -> int:
        return max(CELLS_IN_BATCH // max(len(self.names), 1), 1_000)


def read_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Read the next batches while the caller works on this one."""
    context = copy_context()  # So that its notes reach the caller's listener.

    def read() -> Batch | None:
        return context.run(lambda: next(batches, None))

    pool = ThreadPoolExecutor(1)
    coming = deque(pool.submit(read) for _ in range(_BATCHES_AHEAD))
    try:
        while batch := coming.popleft().result():
            coming.append(pool.submit(read))
            yield batch
    finally:
        pool.shutdown(cancel_futures=True)


def at_least_one(source: Source, names: Sequence[str]) -> Iterator[Batch]:
    """The batches, or an empty one, so that a table with no rows keeps its columns."""
    batches = source.batches(names)
    yield next(batches, Batch(0, dict.fromkeys(names, ())))
    yield from batches
