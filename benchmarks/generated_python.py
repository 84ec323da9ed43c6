"""Generated Python, from a dict to a label, against m2cgen's code for the same tree."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import m2cgen
import pandas as pd
from sklearn.pipeline import Pipeline

import treecomp
from benchmarks.harness import Result, best_times, race
from benchmarks.pipeline import LEAVES, fit_pipeline, read

Predict = Callable[[dict[str, Any]], Any]

ROWS = 2000
# The table, whether to keep only its numeric columns, and the ratios to reach.
RACES = [
    ("adult", False, 8, 12),
    ("adult", True, 1.5, 2),
    ("waveform", True, 1.5, 2),
]


def measure(data: Path) -> Iterator[Result]:
    for table, numeric, must, aim in RACES:
        frame, target = read(data, table)
        if numeric:
            frame = frame.select_dtypes("number")
        ours, peer = _time(frame, fit_pipeline(frame, target))
        work = f"generated Python, dict to label, {table}, {LEAVES} leaves"
        yield race(
            work + ", numeric columns" * numeric, ours, "m2cgen", peer, must, aim
        )


def _time(frame: pd.DataFrame, pipeline: Pipeline) -> list[float]:
    """Seconds a row, for treecomp's code and for m2cgen's."""
    sample = frame.sample(ROWS, random_state=0)
    rows = sample.to_dict("records")
    ours = _load(treecomp.render(treecomp.from_sklearn(pipeline), "python"))
    peer = _load(_m2cgen_code(pipeline, list(frame)))
    assert list(map(ours, rows)) == list(map(peer, rows)) == [*pipeline.predict(sample)]
    runs = (lambda predict=p: list(map(predict, rows)) for p in (ours, peer))
    return [seconds / ROWS for seconds in best_times(*runs, repeat=100)]


def _m2cgen_code(pipeline: Pipeline, columns: list[str]) -> str:
    """m2cgen's `score`, with the least code that takes it from a dict to a label."""
    _, encoder, text = pipeline[0].transformers_[0]
    features = [
        f"row[{name!r}] == {category!r}"
        for at, name in enumerate(text)
        for category in encoder.categories_[at]
    ]
    features += [f"row[{name!r}]" for name in columns if name not in text]
    return (
        f"{m2cgen.export_to_python(pipeline[-1])}\n"
        f"LABELS = {pipeline.classes_.tolist()!r}\n"
        "def predict(row):\n"
        f"    scores = score([{', '.join(features)}])\n"
        "    return LABELS[scores.index(max(scores))]\n"
    )


def _load(code: str) -> Predict:
    names: dict[str, Any] = {}
    exec(code, names)
    return names["predict"]
