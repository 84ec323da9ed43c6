"""A Spark DataFrame as a source, and the session for one that a config names."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath
from typing import Any

lazy from py4j.protocol import Py4JError  # type: ignore[import-untyped]
lazy from pyspark.errors import PySparkException
lazy from pyspark.sql import SparkSession

from treecomp.data.location import SparkSettings
from treecomp.data.names import check_names
from treecomp.data.settings import DataSettings
from treecomp.data.sources.base import Batch, Source
from treecomp.errors import TreecompError, require_extra
from treecomp.scale.bounded import sample_size
from treecomp.scale.spark_jobs import run_job, without_py4j_logs

_CREDENTIALS = re.compile(r"(?<=://)\S*@")


class SparkSource(Source):
    def __init__(self, frame: Any, name: str, typed: bool = True) -> None:
        self.frame, self.name, self.typed = frame, name, typed
        self.names = check_names(frame.columns, name)

    def select(self, names: Sequence[str]) -> Any:
        """These columns under their numbers, as Spark misreads a name with a dot."""
        numbered = self.frame.toDF(*(f"c{at}" for at in range(len(self.names))))
        return numbered.select([f"c{self.names.index(name)}" for name in names])

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        """Only the first rows: one more than may be learned from in memory."""
        first = self.select(names).limit(sample_size(len(names)) + 1)
        table = run_job(self.frame.sparkSession, first.toArrow)
        yield Batch(table.num_rows, dict(zip(names, table.columns, strict=True)))


@contextmanager
def open_spark(settings: DataSettings, frame: Any) -> Iterator[SparkSource]:
    """The table that `settings` name, or else `frame`. Spark's errors become ours."""
    if settings.spark:
        _refuse_file_settings(settings)
    require_extra("reading a table with Spark", "spark", "pyspark")
    try:
        with without_py4j_logs(), ExitStack() as stack:
            if settings.spark is None:
                yield SparkSource(frame, "the table")
            else:
                yield _named(settings.spark, _session(settings.spark.master, stack))
    except (PySparkException, Py4JError, ConnectionError) as error:
        raise TreecompError(
            f"Spark failed: {_CREDENTIALS.sub('', _reason(error))}",
            "check the table, and that Spark itself can read it",
            setting=("data", "spark"),
        ) from None


def _refuse_file_settings(settings: DataSettings) -> None:
    for key in "encoding", "separator", "columns", "sheet", "footer_rows":
        if getattr(settings, key):
            raise TreecompError(
                f"data.{key} does not apply to a table that Spark reads",
                "read the files with Spark yourself, and give treecomp.train the DataFrame",
                setting=("data", key),
            )


def _reason(error: Exception) -> str:
    """The line that says what went wrong, without the stack of Java or of Python."""
    text = str(error)
    in_python = re.findall(r"(?m)^\s*([\w.]*(?:Error|Exception): .*)", text)
    in_java = re.findall(r"(?m)^(?:Caused by)?: (.*)", text)
    causes = in_python if "Traceback (most recent call last)" in text else in_java
    return str(causes[-1] if causes else text).strip().partition("\n")[0]


def _session(master: str | None, stack: ExitStack) -> Any:
    """The running session, or one that ends with the stack."""
    if running := SparkSession.getActiveSession():
        return running
    builder = SparkSession.builder.appName("treecomp")
    builder = builder.config("spark.ui.showConsoleProgress", "false")
    if master is None or master.startswith("local"):
        # Spark would start whatever `python3` it finds, which may lack our libraries.
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    session = (builder.master(master) if master else builder).getOrCreate()
    stack.callback(session.stop)
    session.sparkContext.setLogLevel("OFF")
    return session


def _named(settings: SparkSettings, session: Any) -> SparkSource:
    if settings.path is None:
        return SparkSource(session.table(settings.table), str(settings.table))
    # Or else Spark would take every CSV file to have the first one's order of columns.
    options = {"header": True, "enforceSchema": False}
    frame = session.read.load(settings.path, settings.format, **options)
    name = PurePosixPath(_CREDENTIALS.sub("", settings.path)).name
    return SparkSource(frame, name, typed=settings.format != "csv")
