"""Read-only connections to a user's database, whose password is never shown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import sqlalchemy
lazy from sqlalchemy import URL, Connection

from treecomp.errors import TreecompError, require_extra

# What a bare scheme means: the drivers that the `databases` extra installs.
_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
_FILES = ("sqlite", "duckdb")
# Other servers have no such mode. On all of them, nothing is ever committed.
_READ_ONLY = {
    # The default covers what follows a COMMIT in a query. Rolling back undoes both.
    "postgresql": "SELECT set_config('transaction_read_only', 'on', false),"
    " set_config('default_transaction_read_only', 'on', false)",
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}
_SECRET_WORDS = "pass|pwd|token|secret|odbc"
_STEPS_BETWEEN_SIGNALS = 1_000_000


@contextmanager
def connect(url: str) -> Iterator[Connection]:
    """Open a SQLAlchemy URL. Database errors, here or in the block, become ours."""
    address = _parse(url)

    def failure(error: Exception, fix: str | None = None) -> TreecompError:
        cause = _without_secrets(reason(error), address)
        return TreecompError(cause, fix, place=_shown(address))

    try:
        engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
        opened = engine.connect()
    except (ImportError, sqlalchemy.exc.NoSuchModuleError) as error:
        fix = "install SQLAlchemy's driver for this database, or correct the URL"
        raise failure(error, fix) from None
    except Exception as error:  # drivers have their own, even for a misspelt option
        raise failure(error, "check the URL, and that the server is running") from None
    try:
        # Queries go as they are: a driver would take `%` in one for a parameter.
        with opened.execution_options(no_parameters=True) as connection:
            if statement := _READ_ONLY.get(address.get_backend_name()):
                connection.exec_driver_sql(statement).close()
            if connection.dialect.driver == "pysqlite":
                _heed_ctrl_c(connection)
            yield connection
    except sqlalchemy.exc.SQLAlchemyError as error:
        raise failure(error) from None


def _heed_ctrl_c(connection: Connection) -> None:
    """SQLite sees no signal until a query gives a row, unless it calls into Python."""

    def interrupt(context: Any) -> None:
        # The driver swallows what the call raised, and stops the query.
        name = getattr(context.original_exception, "sqlite_errorname", None)
        if name == "SQLITE_INTERRUPT":
            raise KeyboardInterrupt

    connection.connection.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNALS)
    sqlalchemy.event.listen(connection.engine, "handle_error", interrupt)


def reason(error: Exception) -> str:
    """The database's own words for an error, without the statement."""
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0]


def backend_of(url: str) -> str:
    """SQLAlchemy's name for the kind of database that a URL names."""
    return _parse(url).get_backend_name()


def _parse(url: str) -> URL:
    require_extra("connecting to a database", "databases", "sqlalchemy")
    try:
        address = sqlalchemy.make_url(url)
    except sqlalchemy.exc.ArgumentError, ValueError:
        address = None
    if address is None or _misplaces_password(url, address):
        raise TreecompError(
            "the database URL cannot be read",
            "write it as postgresql://user:password@host:5432/database,"
            " with any other @ as %40",
        )
    file = address.database if address.get_backend_name() in _FILES else None
    if file and not Path(file).is_file():  # connecting would create it
        raise TreecompError("no such database file", "check the URL", place=file)
    return address.set(drivername=_DRIVERS.get(address.drivername, address.drivername))


def _misplaces_password(url: str, address: URL) -> bool:
    """Whether a stray `@`, `&` or `/` may have left some of it in a part that is shown."""
    if address.get_backend_name() in _FILES and not address.password:
        return False
    shown, password = f"{address.host}/{address.database}", address.password or ""
    return bool(
        (password and url.split(":", 2)[-1].count("@") > 1)
        or re.match(r"\d+/.*\?", password)  # a port, and an option with an `@`
        or re.search(rf"(?i):.*@|({_SECRET_WORDS})\w*=", shown)
    )


def _shown(address: URL) -> str:
    """Leaves out the query too, where drivers take passwords and tokens by many names."""
    port = f":{address.port}" if address.port else ""
    scheme = address.get_backend_name()
    return f"{scheme}://{address.host or ''}{port}/{address.database or ''}"


def _without_secrets(message: str, address: URL) -> str:
    secrets = [address.password] + [
        value
        for key, values in address.normalized_query.items()
        if re.search(_SECRET_WORDS, key.lower())
        for value in values
    ]
    for secret in filter(None, secrets):
        message = message.replace(secret, "***")
    return message
