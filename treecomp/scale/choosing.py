"""Choosing where a table is learned from: memory, temporary files, or Spark."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from treecomp.data.settings import DataSettings
from treecomp.data.sources.base import Source
from treecomp.data.sources.opening import open_table
from treecomp.scale.bounded import Bounded
from treecomp.scale.bounded import TooLarge as TooLarge
lazy from treecomp.scale.disk import DiskStore
lazy from treecomp.scale.replay import replayed
lazy from treecomp.scale.spark import spark_store
lazy from treecomp.scale.spark_source import open_spark
lazy from treecomp.scale.store import Store


@contextmanager
def origin_of(
    settings: DataSettings, frame: object, tested: Sequence[str] = ()
) -> Iterator[object]:
    """What `read_table` is to read. That raises `TooLarge` if it does not fit.

    `tested` are columns that may be read later, beside the features.
    """
    limit = settings.memory_limit
    with _ending_in_ctrl_c(), ExitStack() as stack:
        if settings.spark or type(frame).__module__.startswith("pyspark.sql."):
            table = stack.enter_context(open_spark(settings, frame))
            bounded = Bounded(table, partial(spark_store, table, limit), 0)
        elif frame is not None or not settings.names_a_table:
            yield frame
            return
        else:
            bounded = _or_on_disk(open_table(settings), limit)
            if not settings.url:  # a file gives its rows in one order every time
                yield bounded
                return
        yield stack.enter_context(replayed(bounded, tested))


def _or_on_disk(source: Source, limit: int) -> Bounded:
    def on_disk() -> Store:
        return DiskStore(source, limit)

    return Bounded(source, on_disk, limit)


@contextmanager
def _ending_in_ctrl_c() -> Iterator[None]:
    """Spark and DuckDB stop their work on Ctrl-C, and then complain that it has failed."""
    try:
        yield
    except Exception as error:
        earlier: BaseException | None = error
        while earlier and not isinstance(earlier, KeyboardInterrupt):
            earlier = earlier.__cause__ or earlier.__context__
        if earlier:
            raise KeyboardInterrupt from None
        raise
