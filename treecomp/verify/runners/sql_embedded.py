"""Run SQL in SQLite or DuckDB, in memory, with no access to files or the network."""

import sqlite3
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import date
from typing import Any

lazy import duckdb

from treecomp.backends.sql.names import path_parts, quoted_path
from treecomp.ir.columns import Column
from treecomp.verify.inputs import Inputs
from treecomp.verify.runner import Broken, Run
from treecomp.verify.runners.sql_script import Script
from treecomp.verify.runners.sql_storage import (
    NUMBER_TYPES,
    PRECISION,
    SCALE,
    held,
    storage_of,
    stored,
)

Rows = Sequence[Sequence[Any]]

_DUCKDB_TYPES = {
    "float32": "FLOAT",
    "decimal": f"DECIMAL({PRECISION}, {SCALE})",
    "integer": "BIGINT",
}
_SEALED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,  # each would set up the whole expression again
}

_opening: deque[Future[Any]] = deque()
"""DuckDB databases that nothing has used yet."""


@contextmanager
def duckdb_opened_ahead() -> Iterator[None]:
    """Importing and opening take longer than most checks, so they start with the block."""
    with ThreadPoolExecutor(1) as pool:
        _opening.append(pool.submit(_open_duckdb))
        try:
            yield
        finally:
            # One left open would crash a process that is forked later.
            with suppress(IndexError):
                if (unused := _opening.pop()).exception() is None:
                    unused.result().close()


def run_embedded(script: Script, inputs: Inputs, quick: bool) -> Iterator[Run]:
    for ran, rows, setup in EMBEDDED[script.output.dialect](script, inputs, quick):
        if len(rows) != ran.count:
            raise Broken(f"it gives {len(rows):,} rows for {ran.count:,}")
        yield Run(ran, script.answers(rows), setup)


def _sqlite(
    script: Script, inputs: Inputs, quick: bool
) -> Iterator[tuple[Inputs, Rows, str]]:
    """A column without a type keeps each value as it comes; its shell imports TEXT."""
    ran = inputs.carried(_native)
    pools = {name: list(map(_dated, pool)) for name, pool in ran.pools.items()}
    rows = Inputs(ran.columns, pools, ran.picks, ran.count)
    yield ran, _run_sqlite(script, rows, ""), ""
    if not quick:
        # It misreads the last bit of a few numbers, so only plain ones go as text.
        ran = ran.carried(lambda _, v: held(v, "decimal") if type(v) is float else v)
        pools = {name: list(map(_text, pool)) for name, pool in ran.pools.items()}
        rows = Inputs(ran.columns, pools, ran.picks, ran.count)
        yield ran, _run_sqlite(script, rows, "TEXT"), "TEXT columns"


def _native(column: Column, value: Any) -> Any:
    if isinstance(value, str):
        return value
    whole = type(value) is int and -(2**63) <= value < 2**63
    return held(value, storage_of(column, "integer" if whole else "double"))


def _dated(value: Any) -> Any:
    return str(value) if isinstance(value, date) else value


def _text(value: Any) -> str | None:
    return None if value is None else str(value)


def _run_sqlite(script: Script, rows: Inputs, kind: str) -> Rows:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            for schema in {parts[0] for parts in _paths(script) if len(parts) > 1}:
                if schema.lower() not in ("main", "temp"):
                    db.execute("ATTACH ':memory:' AS ?", [schema])
            db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            inputs, others = script.inputs, script.others
            columns = ", ".join(f"{name} {kind}" for name in inputs + others)
            values = ", ".join(["?"] * len(inputs) + ["NULL"] * len(others))
            db.execute(f"CREATE TABLE {script.table} ({columns})")
            db.executemany(
                f"INSERT INTO {script.table} VALUES ({values})", rows.tuples()
            )
            if script.output.view:
                db.executescript(script.text)
            return db.execute(_query(script)).fetchall()
    except (sqlite3.Error, sqlite3.Warning) as error:
        raise Broken(str(error)) from None


def _duckdb(
    script: Script, inputs: Inputs, quick: bool
) -> Iterator[tuple[Inputs, Rows, str]]:
    has_numbers = any(column.kind == "number" for column in inputs.columns)
    for numbers in NUMBER_TYPES if has_numbers and not quick else NUMBER_TYPES[:1]:
        ran = stored(inputs, numbers)
        columns = [
            f"{_duckdb_column(ran, column, storage_of(column, numbers))} AS {name}"
            for column, name in zip(ran.columns, script.inputs, strict=True)
        ]
        columns += [f"unnest(range({ran.count})) AS {n}" for n in script.others]
        try:
            with _fresh_duckdb() as db:
                if quick:  # on so few rows it costs more than it saves
                    db.execute("PRAGMA disable_optimizer")
                for parts in _paths(script):
                    names = list(map(script.dialect.name, parts))
                    if len(names) == 3:
                        db.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {names[0]}")
                    if len(names) > 1:
                        db.execute(
                            f"CREATE SCHEMA IF NOT EXISTS {'.'.join(names[:-1])}"
                        )
                db.execute(
                    f"CREATE TABLE {script.table} AS SELECT {', '.join(columns)}"
                )
                if script.output.view:
                    db.execute(script.text)
                rows = db.execute(_query(script)).fetchall()
        except duckdb.Error as error:
            raise Broken(str(error).partition("\n")[0]) from None
        yield ran, rows, f"{numbers} columns" if has_numbers else ""


def _fresh_duckdb() -> Any:
    try:
        opening = _opening.pop()
    except IndexError:
        return _open_duckdb()
    return opening.result()


def _open_duckdb() -> Any:
    return duckdb.connect(config=_SEALED)


def _duckdb_column(inputs: Inputs, column: Column, storage: str) -> str:
    """A column's values as ASCII text, since parameters and arrays would import pandas."""

    def cell(value: Any) -> str:
        if value is None:
            return "-"
        return value.encode().hex() if isinstance(value, str) else str(value)

    pool = ",".join(map(cell, inputs.pools[column.name]))
    picks = ",".join(map(str, (inputs.picks[column.name] + 1).tolist()))
    text = f"nullif(string_split('{pool}', ',')[unnest('[{picks}]'::INT[])], '-')"
    if storage == "text":
        return f"decode(unhex({text}))"
    return f"{text}::{_DUCKDB_TYPES.get(storage, storage)}"


def _paths(script: Script) -> list[list[str]]:
    paths = filter(None, (script.path, script.output.view))
    return [path_parts(path, script.dialect) for path in paths]


def _query(script: Script) -> str:
    if script.output.view:
        source: str = quoted_path(script.output.view, script.dialect)
    else:
        source = f"(\n{script.select()}\n)"
    return f"SELECT {script.fields} FROM {source}"


EMBEDDED = {"sqlite": _sqlite, "duckdb": _duckdb}
