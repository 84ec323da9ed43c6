"""Generated SQL against orbital's for the same tree, on DuckDB and PostgreSQL."""

import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import treecomp
from benchmarks.harness import Result, best_times, race
from benchmarks.pipeline import LEAVES, fit_pipeline, read, text_columns
from tests.support.engines import Engine, start

ROOT = Path(__file__).parent.parent
ORBITAL_PYTHON = ROOT / ".venv-orbital/bin/python"  # `make bench` sets it up
TABLES = ["adult", "waveform"]
ROWS = {"duckdb": 1_000_000, "postgres": 300_000}


def measure(data: Path) -> Iterator[Result]:
    for table in TABLES:
        frame, target = read(data, table)
        frame.columns = frame.columns.str.replace("-", "_")  # as orbital needs
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("number"), float))
        target = target.astype(str)
        pipeline = fit_pipeline(frame, target)
        rules = treecomp.from_sklearn(pipeline)
        for dialect, count in ROWS.items():
            rows = frame.sample(count, replace=True, random_state=0)
            selects = (
                f"SELECT {treecomp.render(rules, 'sql', dialect=dialect)} FROM t",
                _orbital(frame.join(target), dialect),
            )
            expected = Counter(pipeline.predict(rows))
            ours, peer = _time(start(dialect), selects, rows, expected)
            work = f"generated SQL, {dialect}, {table}, {LEAVES} leaves, {count:,} rows"
            yield race(work, ours, "orbital", peer, must=1, aim=2)


def _time(
    engine: Engine, selects: tuple[str, str], rows: pd.DataFrame, expected: Counter[str]
) -> list[float]:
    """Seconds to count the rows by their label, with each side's SQL."""
    storage = dict.fromkeys(rows, "double") | dict.fromkeys(text_columns(rows), "text")
    engine.load("t", {name: (storage[name], rows[name].tolist()) for name in rows})
    engine.query("ANALYZE t")
    queries = [
        f"SELECT label, count(*) FROM ({select}) AS scored(label) GROUP BY label"
        for select in selects
    ]
    for query in queries:
        assert dict(engine.query(query)) == expected
    return best_times(*(lambda query=query: engine.query(query) for query in queries))


def _orbital(rows: pd.DataFrame, dialect: str) -> str:
    with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
        rows.to_parquet(file.name)
        script = ["-W", "ignore", "-m", "benchmarks.orbital_sql", file.name, dialect]
        select = subprocess.check_output([ORBITAL_PYTHON, *script], cwd=ROOT, text=True)
    return f"SELECT output_label FROM ({select}) AS scores"  # the engine skips the rest
