"""Run a SQL output: in SQLite or DuckDB in this process, or on the user's own server."""

from collections.abc import Iterator

from treecomp.backends.sql.dialects import DIALECTS
from treecomp.connections import backend_of
from treecomp.verify.runner import Job, NotRun, Run
from treecomp.verify.runners.sql_embedded import EMBEDDED, run_embedded
from treecomp.verify.runners.sql_script import Script
lazy from treecomp.verify.runners.sql_server import run_on_server

# SQLAlchemy's names for servers, where they differ from ours.
_DIALECT_OF = {
    "postgresql": "postgres",
    "mariadb": "mysql",
    "mssql": "sqlserver",
    "databricks": "spark",
    "clickhousedb": "clickhouse",
    "awsathena": "trino",
}


def run(job: Job) -> Iterator[Run]:
    script = Script(job)
    name = script.output.dialect
    if job.connect and dialect_of(job.connect) == name:
        return run_on_server(script, job.inputs, job.connect)
    if name in EMBEDDED:
        return run_embedded(script, job.inputs, job.quick)
    dialect = DIALECTS[name]
    why = f"needs a {dialect.title} server; use `treecomp verify --connect URL`"
    if job.connect:
        why = f"--connect names no {dialect.title} server"
    if not dialect.executed:
        why += " (treecomp's own tests have never executed this dialect)"
    raise NotRun(why)


def dialect_of(url: str) -> str:
    backend = backend_of(url)
    return _DIALECT_OF.get(backend, backend)
