"""Blocks in temporary files, worked on by threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial, reduce
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import numpy as np

from treecomp.data.sources.base import Batch, Source, at_least_one
from treecomp.feedback import progress
from treecomp.learn.ragged import Array
from treecomp.scale.block_files import BlockFile, read, rewrite, write
from treecomp.scale.merging import merge
from treecomp.scale.store import Key, Store
from treecomp.threads import cores

_MOST_RUNS = 8  # whatever the cores, so that sums of doubles come out alike everywhere
_BLOCKS_A_RUN = 12


class DiskStore(Store):
    def __init__(self, source: Source, memory_limit: int) -> None:
        self.source = source
        self.room = memory_limit // (2 * _MOST_RUNS)
        self._folder = TemporaryDirectory(prefix="treecomp-")
        self._files: list[BlockFile] = []

    def close(self) -> None:
        self._folder.cleanup()

    def load(self, names: Sequence[str], make: Callable[[Key, Batch], Any]) -> None:
        source = self.source
        keep = partial(write, self._folder.name, make)
        # Reading stays on this thread, where Ctrl-C can break off a slow query.
        with (
            progress(f"reading {source.name}", source.rows) as advance,
            ThreadPoolExecutor(1) as pool,
        ):
            writing: list[Future[BlockFile]] = []
            for index, batch in enumerate(at_least_one(source, names)):
                if writing:
                    writing[-1].result()
                writing.append(pool.submit(keep, (0, index), batch))
                advance(batch.count)
            self._files = [file.result() for file in writing]

    def update(self, work: Callable[[Any], Any]) -> None:
        self._files = self._in_runs(lambda run: [rewrite(work, file) for file in run])

    def gather[T](self, work: Callable[[Iterator[Any]], T]) -> T:
        return self._in_runs(partial(read, work))

    def _in_runs[T](self, work: Callable[[Iterator[BlockFile]], T]) -> T:
        stopped = Event()

        def files(run: Array) -> Iterator[BlockFile]:
            for index in run:
                if stopped.is_set():
                    raise CancelledError
                yield self._files[index]

        count = len(self._files)
        # Each run has count tables of its own, which a few blocks would not repay.
        many = min(2 ** (count // _BLOCKS_A_RUN).bit_length(), _MOST_RUNS)
        runs = np.array_split(np.arange(count), min(max(many, 2), count))
        with ThreadPoolExecutor(cores()) as pool:
            try:
                total: T = reduce(merge, pool.map(work, map(files, runs)))
                return total
            finally:
                stopped.set()  # so that an error or Ctrl-C waits for one block at most
