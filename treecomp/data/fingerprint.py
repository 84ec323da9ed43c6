"""A fingerprint of the encoded rows: the same for any file format or order of rows."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from treecomp.ir.cells import Cells
from treecomp.ir.columns import Column
from treecomp.threads import run_all

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_ROWS_IN_CACHE = 2**15


def sum_of_rows(columns: Sequence[Cells]) -> int:
    """The sum of a hash of each row. Sums of batches add up."""
    starts = range(0, len(columns[0]), _ROWS_IN_CACHE)
    jobs = [partial(_sum_of_some, columns, start) for start in starts]
    return sum(run_all(jobs, len(columns) * len(columns[0])))


def _sum_of_some(columns: Sequence[Cells], start: int) -> int:
    parts = [cells[start : start + _ROWS_IN_CACHE] for cells in columns]
    hashes = np.ones(len(parts[0]), np.uint64)
    for part in parts:
        doubles = np.asarray(part, np.float64) + 0.0  # One zero,
        doubles[doubles != doubles] = np.inf  # and no NaN, whose bits vary.
        hashes ^= doubles.view(np.uint64)
        hashes ^= hashes >> _HALF
        hashes *= _ODD
    return int((hashes ^ hashes >> _HALF).sum())


def data_fingerprint(columns: Iterable[Column], total: int) -> str:
    described = [(column.name, column.kind, column.categories) for column in columns]
    return hashlib.sha256(ascii((described, total % 2**64)).encode()).hexdigest()[:16]
