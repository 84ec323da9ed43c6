"""The columns of a table on the user's server: values to put in their types, and back."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from treecomp.backends.sql.names import identity, path_parts, quoted
from treecomp.backends.sql.predicates import Speller, sort_of
from treecomp.data.words import LOOSE_BOOLEAN_WORDS
from treecomp.errors import TreecompError, quote, suggest
from treecomp.ir.columns import Column
from treecomp.verify.inputs import UNFIT
from treecomp.verify.runners.sql_script import Script
from treecomp.verify.runners.sql_storage import (
    as_decimal,
    as_float,
    as_integer,
    held,
    storage_of,
)

_USUAL: dict[str, TypeEngine[Any]] = {
    "double": sa.Double(),
    "integer": sa.BigInteger(),
    "text": sa.UnicodeText(),
    "boolean": sa.Boolean(),
    "date": sa.Date(),
    "timestamp": sa.DateTime(),
}


def server_columns(
    connection: sa.Connection, script: Script, columns: Sequence[Column]
) -> list[ServerColumn]:
    """With the types of the output's table or, if it names none, the usual ones."""
    types = [_USUAL[storage_of(column, "double")] for column in columns]
    if script.output.table is not None:
        types = _declared_types(connection, script)
        if script.output.dialect != "sqlite":  # whose types are only hints
            for column, name, declared in zip(
                columns, script.names, types, strict=True
            ):
                _refuse_other_time(column, name, declared)
    return [
        ServerColumn(connection, script, *details)
        for details in zip(columns, script.names, types, strict=True)
    ]


def _refuse_other_time(column: Column, name: str, declared: TypeEngine[Any]) -> None:
    """A server would compare the two, and put the day of a threshold on the wrong side."""
    other = {"date": sa.DateTime, "timestamp": sa.Date}.get(column.kind)
    if other and isinstance(declared, other):
        raise TreecompError(
            f"the table's {quote(name)} is a {declared}, but the rules take a {column.kind}",
            f"select from a view that casts it to a {column.kind}",
            setting=("table",),
        )


def _declared_types(connection: sa.Connection, script: Script) -> list[TypeEngine[Any]]:
    *schema, table = path_parts(script.path, script.dialect)
    try:
        with warnings.catch_warnings(action="ignore"):  # about types that it lacks
            found = sa.inspect(connection).get_columns(table, ".".join(schema) or None)
    except sa.exc.NoSuchTableError:
        raise TreecompError(
            f"the database has no table {script.table}",
            "correct `table`, or the database in the URL",
            setting=("table",),
        ) from None
    types = {identity(c["name"], script.dialect): c["type"] for c in found}
    for name in script.names:
        if identity(name, script.dialect) not in types:
            hint = suggest(name, (column["name"] for column in found))
            raise TreecompError(
                f"the table {script.table} has no column {quote(name)}",
                f"{hint}\ngive the table's name for it under `columns`",
                setting=("table",),
            )
    return [types[identity(name, script.dialect)] for name in script.names]


class ServerColumn:
    def __init__(
        self,
        connection: sa.Connection,
        script: Script,
        column: Column,
        name: str,
        declared: TypeEngine[Any],
    ) -> None:
        def cast(to: TypeEngine[Any]) -> str:
            with (
                warnings.catch_warnings(action="ignore"),
                suppress(sa.exc.CompileError),
            ):
                return str(sa.cast(sa.literal_column("{0}"), to).compile(connection))
            return "{0}"

        self.column, self.type, self.dialect = column, declared, script.dialect
        self.literal = Speller(script.dialect, ()).literal
        self.loose = script.output.dialect == "sqlite"
        """Whether the type is only a hint. A cast to DATE would leave just the year."""
        is_date = column.kind in ("date", "timestamp")
        self.cast = "{0}" if self.loose and is_date else cast(declared)
        self.pads = script.output.dialect == "postgres" and isinstance(
            declared, sa.CHAR
        )
        self.reading: str = quoted(name, script.dialect)
        """Selects the column. A float32 would come back as its shortest decimal."""
        if isinstance(declared, sa.Float) and not self.loose:
            self.reading = cast(sa.Double()).format(self.reading)
        self.typed = {}
        """A text input's categories, by the boolean or number that the table has."""
        if column.is_text and isinstance(
            declared, sa.Boolean | sa.Integer | sa.Numeric | sa.Float
        ):
            self.typed = {_parsed(str(text)): text for text in column.categories}

    def cell(self, value: Any) -> Any:
        """SQL for the nearest value of the column's type, or `UNFIT`."""
        value = self._fitted(value)
        if value is UNFIT:
            return UNFIT
        if isinstance(value, Decimal):
            return self.cast.format(f"{value:f}")
        return self.cast.format(self.literal("NaN" if value != value else value))

    def _fitted(self, value: Any) -> Any:
        declared, column = self.type, self.column
        if isinstance(value, str):
            if isinstance(declared, sa.Enum):
                return value if value in declared.enums else UNFIT
            if self.typed:
                return value if value in self.typed.values() else UNFIT
            return value if column.is_text or isinstance(declared, sa.String) else None
        if value is None or sort_of(column) != "number":
            return held(value, storage_of(column, "double"))
        value = value.item() if hasattr(value, "item") else value
        if isinstance(declared, sa.Float):
            double = isinstance(declared, sa.Double) or (declared.precision or 0) > 24
            if value != value and "number" in self.dialect.nan and not self.loose:
                return value
            return as_float(value, single=not (double or self.loose), nan=False)
        if isinstance(declared, sa.Numeric):
            if declared.precision is None:
                return as_decimal(value, 60, 30)
            return as_decimal(value, declared.precision, declared.scale or 0)
        if isinstance(declared, sa.Integer) or isinstance(value, int):
            bits = 32 if isinstance(declared, sa.INTEGER) and not self.loose else 64
            return as_integer(
                value, 16 if isinstance(declared, sa.SmallInteger) else bits
            )
        return as_float(value, single=False, nan=False)

    def value(self, cell: Any) -> Any:
        """What the server gave, as the rules take it. What cannot be read is missing."""
        column = self.column
        if cell is None:
            return None
        if column.is_text:
            text = str(self.typed.get(cell, cell))
            return text.rstrip(" ") if self.pads else text
        if column.kind in ("date", "timestamp"):
            moment = _moment(cell)
            return moment.date() if moment and column.kind == "date" else moment
        if isinstance(cell, bytes):  # MySQL's BIT
            cell = int.from_bytes(cell)
        elif isinstance(cell, str):
            cell = _parsed(cell)
        if column.kind != "boolean" or cell is None:
            return cell
        return None if cell in column.missing else bool(cell)


def _parsed(text: str) -> bool | Decimal | None:
    with suppress(ArithmeticError):
        return Decimal(text)
    return LOOSE_BOOLEAN_WORDS.get(text.lower())


def _moment(cell: date | str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(cell))
    except ValueError:
        return None
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
