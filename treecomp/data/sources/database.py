"""A table or a query in a database, read in batches on a read-only connection."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import duckdb
lazy import sqlalchemy
lazy from sqlalchemy import Connection

from treecomp.connections import connect
from treecomp.data.location import DATABASE_FILE, Location
from treecomp.data.names import check_names
from treecomp.data.settings import TypeName
from treecomp.data.sources.base import Batch, Source
from treecomp.errors import TreecompError, quote, suggest

_QUERY = "the query"
# With a quote in it, what looks like a comment may be the rest of a text or a name.
_ENDING = re.compile(r""";(?:[\s;]|--[^\n'"`]*)*+\Z""")
_ROWS_APART = 4  # a row of Python objects takes about this many times an array's


def open_database(location: Location) -> Source:
    assert location.url
    url = re.sub(r"\$\{(\w+)\}", _variable, location.url)
    # In brackets, a statement may neither end in a semicolon nor be closed by a comment.
    query = location.query and f"({_ENDING.sub('', location.query)}\n) AS found"
    file = DATABASE_FILE.fullmatch(url)
    if file and url.startswith("duckdb"):
        if not os.path.isfile(file[2]):
            shown = file[2].partition("?")[0]  # options may hold a password
            fix = "check the URL, which for DuckDB takes no options"
            raise TreecompError("no such database file", fix, place=shown)
        return DuckDB(Path(file[2]), location.table, query)
    return Database(url, location.table, query)


def _variable(found: re.Match[str]) -> str:
    if found[1] not in os.environ:
        raise TreecompError(
            f"data.url needs the environment variable {found[1]}, which is not set",
            f"set it first, as in: export {found[1]}=...",
            setting=("data", "url"),
        )
    return os.environ[found[1]]


class Database(Source):
    """Through SQLAlchemy."""

    def __init__(self, url: str, table: str | None, query: str | None) -> None:
        self._url, self.name = url, table or _QUERY
        self._padded: set[str] = set()
        with connect(url) as connection:
            self._from = query or self._inspect(connection, self.name)
            empty = connection.exec_driver_sql(
                f"SELECT * FROM {self._from} WHERE 1 = 0"
            )
            self.names = check_names(list(empty.keys()), self.name)

    def _inspect(self, connection: Connection, table: str) -> str:
        """Note the declared types, and give the table's name as SQL."""
        inspector = sqlalchemy.inspect(connection)
        schema, _, name = table.rpartition(".")
        if not (schema or inspector.default_schema_name) and (
            connection.dialect.name in ("mysql", "mariadb")
        ):
            raise TreecompError(
                "data.url names no database",
                "add it after the host, or write data.table as database.table",
                setting=("data", "url"),
            )
        if not inspector.has_table(name, schema or None):
            known = inspector.get_table_names(schema or None)
            known += inspector.get_view_names(schema or None)
            raise TreecompError(
                f"data.table {quote(table)} is not in the database",
                suggest(name, sorted(known)) if known else "check data.url",
                setting=("data", "table"),
            )
        types = {
            c["name"]: c["type"] for c in inspector.get_columns(name, schema or None)
        }
        self.types = {
            n: found for n, kind in types.items() if (found := _declared(kind))
        }
        if connection.dialect.name == "postgresql":  # which alone hands padding out
            self._padded = {n for n in types if isinstance(types[n], sqlalchemy.CHAR)}
        return ".".join(_quoted(connection, part) for part in (schema, name) if part)

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        size = self.rows_in_batch() // _ROWS_APART
        with connect(self._url) as connection:
            listed = ", ".join(
                _quoted(connection, name) + "::text" * (name in self._padded)
                for name in names
            )
            result = connection.exec_driver_sql(
                f"SELECT {listed or 1} FROM {self._from}",
                execution_options={"stream_results": True},
            )
            with _abandoning(connection, result.cursor):
                for rows in result.partitions(size):
                    columns = zip(*rows, strict=True)
                    yield Batch(len(rows), dict(zip(names, columns, strict=False)))


@contextmanager
def _abandoning(connection: Connection, cursor: Any) -> Iterator[None]:
    """Hang up on rows that are left unread, where closing would first fetch them all."""
    try:
        yield
    except BaseException:
        if connection.dialect.driver == "pymysql":
            if cursor._result:  # PyMySQL has no public way to give up a result.
                cursor._result.unbuffered_active = False
            cursor.connection = None
            connection.invalidate()
        raise


def _quoted(connection: Connection, name: str) -> str:
    quoted = connection.dialect.identifier_preparer.quote_identifier(name)
    # SQLAlchemy doubles `%` for drivers that take it for a parameter, but we send none.
    return quoted if quoted.count("%") == name.count("%") else quoted.replace("%%", "%")


def _declared(kind: Any) -> TypeName | None:
    """The types that a driver's values may not show."""
    # MySQL's BOOLEAN is TINYINT(1).
    is_flag = (
        type(kind).__name__ == "TINYINT" and getattr(kind, "display_width", 0) == 1
    )
    if is_flag or isinstance(kind, sqlalchemy.Boolean):
        return "boolean"
    if isinstance(kind, sqlalchemy.Date | sqlalchemy.DateTime):
        return "date"
    return "category" if isinstance(kind, sqlalchemy.String) else None


class DuckDB(Source):
    """Through its own library: SQLAlchemy has no dialect for it."""

    def __init__(self, path: Path, table: str | None, query: str | None) -> None:
        self._path, self.name = path, table or _QUERY
        self._from = query or ".".join(map(_in_quotes, self.name.split(".")))
        with self._selected("*") as rows:
            self.names = check_names(rows.columns, self.name)
            self.types = {
                name: "category"
                for name, kind in zip(self.names, rows.types, strict=True)
                if kind.id in ("varchar", "enum")
            }

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        with self._selected(", ".join(map(_in_quotes, names)) or "1") as rows:
            for batch in rows.arrow(self.rows_in_batch()):
                yield Batch(
                    batch.num_rows, dict(zip(names, batch.columns, strict=False))
                )

    @contextmanager
    def _selected(self, columns: str) -> Iterator[Any]:
        try:
            with duckdb.connect(self._path, read_only=True) as connection:
                yield connection.sql(f"SELECT {columns} FROM {self._from}")
        except (duckdb.Error, OSError) as error:
            cause, _, rest = str(error).partition("\n")
            fix = rest.partition("\n")[0] or None
            raise TreecompError(cause, fix, place=self._path.name) from None


def _in_quotes(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
