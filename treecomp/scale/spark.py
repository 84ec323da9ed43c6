"""Blocks cached on Spark's executors, and worked on there."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial, reduce
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import pyarrow as pa
from pyspark import StorageLevel, TaskContext

from treecomp.data.sources.base import Batch
from treecomp.errors import TreecompError
from treecomp.scale.block_files import read, rewrite, write
from treecomp.scale.merging import merge
from treecomp.scale.packing import BATCH_BYTES, FORM, packed, unpacked
from treecomp.scale.spark_jobs import run_job
from treecomp.scale.spark_source import SparkSource
from treecomp.scale.store import Key, Store

_FAN_IN = 16  # results that are merged in one place
_NO_LIMIT = 2**31 - 1  # Spark then skips measuring the batch after every row
_MOST_BATCH_ROWS = 10_000


def spark_store(source: SparkSource, memory_limit: int) -> SparkStore:
    master = source.frame.sparkSession.sparkContext.master
    in_one_process = master.partition("[")[0] == "local"
    return (LocalSparkStore if in_one_process else SparkStore)(source, memory_limit)


class SparkStore(Store):
    source: SparkSource

    def __init__(self, source: SparkSource, memory_limit: int) -> None:
        self.source, self.room = source, memory_limit // _FAN_IN
        self._session = source.frame.sparkSession
        self._blocks: Any = None
        self._partitions = 0

    def close(self) -> None:
        if self._blocks is not None:
            self._blocks.unpersist()

    def load(self, names: Sequence[str], make: Callable[[Key, Batch], Any]) -> None:
        _send_package(self._session.sparkContext)
        size = self.source.rows_in_batch()
        rows = min(size, _MOST_BATCH_ROWS)
        with self._arrow(maxBytesPerBatch=_NO_LIMIT, maxRecordsPerBatch=rows):
            self._hold(self.source.select(names), partial(_load, make, names, size))
        self._partitions = self._blocks.rdd.getNumPartitions()

    def update(self, work: Callable[[Any], Any]) -> None:
        with self._arrow(maxBytesPerBatch=BATCH_BYTES):
            self._hold(self._blocks, partial(_update, work))

    def _hold(self, frame: Any, work: Callable[[Iterable[Any]], Iterator[Any]]) -> None:
        before, blocks = self._blocks, frame.mapInArrow(work, FORM)
        self._blocks = blocks.persist(StorageLevel.MEMORY_AND_DISK_DESER)
        try:
            run_job(self._session, self._blocks.count)
        finally:
            if before is not None:
                before.unpersist()

    def gather[T](self, work: Callable[[Iterator[Any]], T]) -> T:
        results = self._blocks.mapInArrow(partial(_gather, work), FORM)
        parts = self._partitions
        while parts > _FAN_IN:
            groups = results.groupBy((results.part / _FAN_IN).cast("long"))
            results = groups.applyInArrow(_merge_group, FORM)
            parts = math.ceil(parts / _FAN_IN)
        with self._arrow(maxBytesPerBatch=BATCH_BYTES):
            total: T | _Failure = _merged(run_job(self._session, results.toArrow))
        if isinstance(total, _Failure):
            raise total.error(self.source.name)
        return total

    @contextmanager
    def _arrow(self, **settings: int) -> Iterator[None]:
        """Change the session's settings for Arrow, for a while."""
        conf = self._session.conf
        wanted = {f"spark.sql.execution.arrow.{key}": n for key, n in settings.items()}
        with ExitStack() as stack:
            for key, value in wanted.items():
                if (usual := conf.get(key, None)) is None:
                    stack.callback(conf.unset, key)
                else:
                    stack.callback(conf.set, key, usual)
                conf.set(key, value)
            yield


class LocalSparkStore(SparkStore):
    """In local mode all tasks share a disk, so Spark need only cache the names of files.

    That spares each pass the copy from the JVM, whose heap is small by default.
    """

    def __init__(self, source: SparkSource, memory_limit: int) -> None:
        super().__init__(source, memory_limit)
        self._folder = TemporaryDirectory(prefix="treecomp-")

    def close(self) -> None:
        with self._folder:
            super().close()

    def load(self, names: Sequence[str], make: Callable[[Key, Batch], Any]) -> None:
        super().load(names, partial(write, self._folder.name, make))

    def update(self, work: Callable[[Any], Any]) -> None:
        super().update(partial(rewrite, work))

    def gather[T](self, work: Callable[[Iterator[Any]], T]) -> T:
        return super().gather(partial(read, work))


class _Failure:
    """Our own error as a result: raised on an executor, it would be retried and buried."""

    def __init__(self, error: TreecompError) -> None:
        self.cause, self.fix, self.setting = error.cause, error.fix, error.setting

    def error(self, place: str) -> TreecompError:
        return TreecompError(self.cause, self.fix, place=place, setting=self.setting)


def _send_package(context: Any) -> None:
    """Executors get this very treecomp, so they need not have it installed."""
    path = _zipped_package()[1]
    if not any(sent.endswith(f"/{path.name}") for sent in context.listFiles):
        context.addPyFile(str(path))


@cache
def _zipped_package() -> tuple[TemporaryDirectory[str], Path]:
    """The folder lasts as long as the process, since an executor may join at any time."""
    folder = TemporaryDirectory(prefix="treecomp-")
    package, path = Path(__file__).parents[1], Path(folder.name, "treecomp.zip")
    with ZipFile(path, "w") as archive:
        for file in package.rglob("*.py"):
            archive.write(file, file.relative_to(package.parent))
    return folder, path


def _partition() -> int:
    task = TaskContext.get()
    assert task
    return task.partitionId()


def _load(
    make: Callable[[Key, Batch], Any],
    names: Sequence[str],
    size: int,
    batches: Iterable[Any],
) -> Iterator[Any]:
    for index, table in enumerate(_tables(batches, size)):
        columns = dict(zip(names, table.columns, strict=True))
        block = make((_partition(), index), Batch(table.num_rows, columns))
        yield from packed(block, _partition())


def _tables(batches: Iterable[Any], size: int) -> Iterator[Any]:
    """Spark's small batches, joined into tables of about this many rows."""
    waiting, rows = [], 0
    for batch in batches:
        waiting.append(batch)
        if (rows := rows + batch.num_rows) >= size:
            yield pa.Table.from_batches(waiting)
            waiting, rows = [], 0
    if rows:
        yield pa.Table.from_batches(waiting)


def _update(work: Callable[[Any], Any], batches: Iterable[Any]) -> Iterator[Any]:
    for block in unpacked(batches):
        yield from packed(work(block), _partition())


def _gather(
    work: Callable[[Iterator[Any]], Any], batches: Iterable[Any]
) -> Iterator[Any]:
    blocks = unpacked(batches)
    if (first := next(blocks, None)) is None:
        return
    try:
        result = work(chain([first], blocks))
    except TreecompError as error:
        result = _Failure(error)
    yield from packed(result, _partition())


def _merge_group(key: tuple[Any, ...], results: pa.Table) -> pa.Table:
    return pa.Table.from_batches(packed(_merged(results), key[0].as_py()))


def _merged(results: Any) -> Any:
    def add(first: Any, later: Any) -> Any:
        failed = [result for result in (first, later) if isinstance(result, _Failure)]
        return failed[0] if failed else merge(first, later)

    in_order = results.sort_by([("part", "ascending"), ("piece", "ascending")])
    return reduce(add, unpacked([in_order]))
