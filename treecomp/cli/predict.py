"""`treecomp predict`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from treecomp.cli import reading
lazy from treecomp.scoring import score_file


@reading.with_options
def predict(
    options: reading.Options,
    rules: Annotated[Path, typer.Argument(metavar="RULES.json", help="A rules file.")],
    data: reading.DataArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write this .csv or .parquet file."
        ),
    ] = None,
) -> None:
    """Score a file: its rows as CSV, with prediction and rule_id added."""
    with reading.naming_options():
        score_file(rules, data, options, output or sys.stdout.buffer)
