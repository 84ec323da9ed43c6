"""A source that gives its rows only as long as they fit in memory."""

from collections.abc import Callable, Iterator, Sequence, Set

from treecomp.data.sources.base import Batch, Source
from treecomp.learn.memory.features import EXACT_UP_TO
lazy from treecomp.scale.store import Store

_MOST_SAMPLED_CELLS = 10_000_000
# What training in memory takes at its peak.
_BYTES_A_CELL, _BYTES_A_ROW, _BYTES_BESIDES = 12, 120, 200_000_000


class TooLarge(Exception):
    """The table is not for memory. `store` is the place for it."""

    def __init__(self, store: Store) -> None:
        self.store = store


def sample_size(columns: int) -> int:
    """About how many of a store's rows come to memory. So few need no store at all."""
    return min(EXACT_UP_TO, _MOST_SAMPLED_CELLS // max(columns, 1))


class Wrapped(Source):
    """Another source, but for its batches."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.name, self.names, self.types = source.name, source.names, source.types
        self.typed, self.missing = source.typed, source.missing
        self.decimal, self.rows = source.decimal, source.rows

    def place(self, row: int) -> str:
        return self._source.place(row)


class Bounded(Wrapped):
    """Gives up as soon as its rows are known to be too many."""

    def __init__(self, source: Source, store: Callable[[], Store], limit: int) -> None:
        super().__init__(source)
        self._store, self._limit = store, limit

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        return self.batches_to_type(names, set(names))

    def batches_to_type(self, names: Sequence[str], spelt: Set[str]) -> Iterator[Batch]:
        size = len(names) * _BYTES_A_CELL + _BYTES_A_ROW
        most = max((self._limit - _BYTES_BESIDES) // size, sample_size(len(names)))
        seen = 0
        if (self.rows or 0) <= most:
            for batch in self._source.batches_to_type(names, spelt):
                if (seen := seen + batch.count) > most:
                    break
                yield batch
            else:
                return
        raise TooLarge(self._store())
