"""Fitting through the Python API, which also reads and types the table, beside LightGBM."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import treecomp
from benchmarks.fit import SHAPES, Contest
from benchmarks.harness import Result, best_times, duration
from treecomp.sklearn import RuleClassifier, RuleRegressor

CASES = [
    ("20 columns", 10_000),
    ("half missing", 10_000),
    ("regression", 10_000),
    ("half missing", 20_000),
    ("regression", 20_000),
    ("regression", 100_000),
    ("20 columns", 1_000_000),
]


def measure(data: Path) -> Iterator[Result]:
    for name, rows in CASES:
        yield from _case(name, rows)


def _case(name: str, rows: int) -> Iterator[Result]:
    contest = Contest(SHAPES[name], rows)
    table, settings = contest.train, {"prune": "none", "max_depth": contest.shape.depth}
    estimator = (RuleClassifier if table.target.labels else RuleRegressor)(**settings)
    frame = pd.DataFrame({**table.cells, "y": table.y})
    *ours, peer = best_times(
        lambda: estimator.fit(contest.x, table.y),
        lambda: treecomp.train(frame, "y", task=table.target.task, **settings),
        contest.lightgbm,
        repeat=10 if rows < 1_000_000 else 3,
    )
    for way, seconds in zip(("estimator", "`train`"), ours, strict=True):
        work = f"{name}, {rows:,} rows: {way}"
        yield Result(
            work, duration(seconds), f"LightGBM: {duration(peer)}", peer / seconds
        )
