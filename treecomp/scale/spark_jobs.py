"""Running Spark's jobs so that Ctrl-C ends them, and does so quietly."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

lazy from pyspark import inheritable_thread_target

_SECONDS_BETWEEN_CANCELS = 0.2


def run_job[T](session: Any, action: Callable[[], T]) -> T:
    """Nothing of it runs afterwards, which could fill a cache that was just emptied.

    It has a thread of its own, as one that waits for the JVM cannot also ask it to stop.
    """
    context, tag = session.sparkContext, f"treecomp-{uuid4()}"

    def tagged() -> T:
        context.addJobTag(tag)
        return action()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(inheritable_thread_target(session)(tagged))
        try:
            result: T = running.result()
            return result
        finally:
            while not running.done():  # the job may not have started yet
                context.cancelJobsWithTag(tag)
                wait([running], _SECONDS_BETWEEN_CANCELS)


@contextmanager
def without_py4j_logs() -> Iterator[None]:
    """Py4J logs a traceback for each call that is broken off, and then raises as well."""

    def is_other(record: logging.LogRecord) -> bool:
        return Path(record.pathname).parent.name != "py4j"

    logging.root.addFilter(is_other)
    try:
        yield
    finally:
        logging.root.removeFilter(is_other)
