"""Running independent jobs on every core. NumPy lets go of the interpreter as it works."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np

_WORTH_THREADS = 300_000  # cells; less is done before a thread has woken
_MOST_THREADS = 8  # more only queue for the interpreter

# glibc hands freed memory back to the system, only to fault it in again, unless it has
# once seen a block this large freed. That costs a third of the time of a fit.
np.empty(30 * 2**20, np.uint8)


def run_all[T](jobs: Sequence[Callable[[], T]], cells: int = _WORTH_THREADS) -> list[T]:
    """The results in order, or the error of the first job that has one.

    With few `cells` they run on this thread. How work is cut into jobs never depends on
    the core count.
    """
    pool, helpers = _helpers(os.getpid())
    helpers = min(helpers, len(jobs) - 1)
    if helpers < 1 or cells < _WORTH_THREADS:
        return [job() for job in jobs]
    waiting = deque(enumerate(jobs))
    results, errors = dict[int, T](), dict[int, Exception]()

    def work() -> None:
        try:
            while not errors:
                try:
                    index, job = waiting.popleft()
                except IndexError:
                    return
                try:
                    results[index] = job()
                except Exception as error:
                    errors[index] = error
        finally:
            waiting.clear()  # after Ctrl-C, no other job starts

    # This thread works too: waking a sleeping one takes as long as a small job.
    helping = [pool.submit(work) for _ in range(helpers)]
    work()
    for helper in helping:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(jobs))]


def each[T, R](work: Callable[[T], R], columns: Iterable[T], rows: int) -> list[R]:
    """`run_all`, with a job for each column."""
    jobs = [partial(work, column) for column in columns]
    return run_all(jobs, rows * len(jobs))


def ahead[T, R](work: Callable[[T], R], items: Iterable[T], most: int) -> Iterator[R]:
    """The results in order, while a core works on each of up to `most` next items."""
    if (threads := min(most, cores())) < 2:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(work, items, buffersize=threads)
    finally:
        pool.shutdown(cancel_futures=True)


def cores() -> int:
    """How many threads are worth starting."""
    return min(os.process_cpu_count() or 1, _MOST_THREADS)


@cache
def _helpers(process: int) -> tuple[ThreadPoolExecutor, int]:
    """A pool and its size for each process, as threads do not survive a fork."""
    helpers = cores() - 1
    return ThreadPoolExecutor(helpers or 1, "treecomp"), helpers
