"""What training asks of a place that holds a table in blocks of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

from treecomp.data.sources.base import Batch, Source
from treecomp.scale.merging import merge

Key = tuple[int, int]
"""Sorts blocks into the order of their rows."""


class Store(ABC):
    """Blocks, work and results are all plain data, as they may cross a network.

    Work may write into a block's arrays, but cannot count on finding that there again.
    """

    source: Source
    room: int
    """The bytes that the count tables of one pass may take."""

    @abstractmethod
    def load(self, names: Sequence[str], make: Callable[[Key, Batch], Any]) -> None:
        """Read these columns afresh, and hold what `make` gives for each batch."""

    @abstractmethod
    def update(self, work: Callable[[Any], Any]) -> None:
        """Hold what `work` gives for each block in its place."""

    @abstractmethod
    def gather[T](self, work: Callable[[Iterator[Any]], T]) -> T:
        """One pass. `work` takes a run of blocks; its results are merged in order."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the blocks."""

    def total[T](self, work: Callable[[Any], T]) -> T:
        """As `gather`, for work that takes a single block."""
        return self.gather(partial(_merged, work))


def _merged[T](work: Callable[[Any], T], blocks: Iterator[Any]) -> T:
    total: T = reduce(merge, map(work, blocks))
    return total
