"""The config's `data` section."""

import codecs
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from treecomp.data.location import Location
from treecomp.settings import Settings
from treecomp.validation import explaining

TypeName = Literal["number", "category", "exact", "boolean", "date"]
_Spelling = Annotated[str, Field(coerce_numbers_to_str=True)]


def _known_encoding(name: str) -> str:
    try:
        "".encode(codecs.lookup(name).name)
    except LookupError, ValueError:
        raise ValueError("not a text encoding, such as cp1252, gbk or utf-16") from None
    return name


def _known_separator(text: str) -> str:
    if text not in ("tab", "spaces") and (len(text) != 1 or text in '"\r\n'):
        raise ValueError(
            'not a separator\ngive one character such as ";", tab or spaces'
        )
    return text


class ReadSettings(Settings):
    """How a file is written: all that scoring it with stored rules needs."""

    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = Field(
        None, description="The file's text encoding. Default: UTF-8."
    )
    separator: Annotated[str, AfterValidator(_known_separator)] | None = Field(
        None,
        description="One character, `tab` or `spaces`. Default: found from the file.",
    )
    columns: tuple[str, ...] | None = Field(
        None, min_length=1, description="The names for a file with no header."
    )
    sheet: str | None = Field(None, description="Which sheet of a workbook to read.")
    footer_rows: int | None = Field(
        None,
        ge=0,
        description="How many rows at the end, such as totals, are not data.",
    )
    missing: tuple[_Spelling, ...] | dict[str, tuple[_Spelling, ...]] = Field(
        (), description='More spellings of "no value": for all columns, or by column.'
    )
    decimal: Literal["point", "comma"] | None = Field(
        None,
        description="The decimal mark, where a number such as 1,234 leaves it open.",
    )
    dates: Literal["day-first", "month-first"] | None = Field(
        None, description="The order, where a date such as 01/02/2024 leaves it open."
    )


class DataSettings(ReadSettings, Location):
    """The table to learn from."""

    target: str = Field(min_length=1, description="The column to predict.")
    features: tuple[str, ...] | None = Field(
        None, min_length=1, description="The only columns that rules may test."
    )
    ignore: tuple[str, ...] = Field((), description="Columns that rules may not test.")
    types: dict[str, TypeName] = Field(
        {}, description="Column types, where the one found is not the one meant."
    )
    weight: str | None = Field(None, description="A column of row weights.")
    titles: dict[str, str] = Field({}, description="Display names for documents.")
    units: dict[str, str] = Field({}, description="Units for documents, by column.")

    @model_validator(mode="after")
    def _one_way_to_choose(self) -> Self:
        if self.features is not None and self.ignore:
            raise ValueError("give either `features` or `ignore`, not both")
        return self


def read_settings(options: Mapping[str, object]) -> ReadSettings:
    """From a command's options or a function's keywords."""
    with explaining(options, ("data",)):
        return ReadSettings.model_validate(options)
