"""`treecomp diff`."""

from pathlib import Path
from typing import Annotated

import typer

from treecomp.cli import reading
from treecomp.cli.options import JsonOption
lazy from treecomp import api
lazy from treecomp.audit.diff_report import diff_blocks, diff_data
lazy from treecomp.backends.report.markdown import markdown_blocks
lazy from treecomp.cli.printing import print_blocks
lazy from treecomp.ir.plain import to_json


@reading.with_options
def diff(
    options: reading.Options,
    old: Annotated[Path, typer.Argument(metavar="OLD.json")],
    new: Annotated[Path, typer.Argument(metavar="NEW.json")],
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Count these rows in each region."),
    ] = None,
    probabilities: Annotated[
        bool,
        typer.Option("--probabilities", help="A change in probabilities counts too."),
    ] = False,
    limit: Annotated[
        int, typer.Option(min=0, help="List this many regions; 0 for all.")
    ] = 1000,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Show which inputs change their outcome, or prove that none do."""
    sides = api.load(old), api.load(new)
    with reading.naming_options():
        found = api.diff(
            *sides, data, probabilities=probabilities, limit=limit, **options
        )
    if as_json:
        print(to_json(diff_data(found)))
    elif markdown:
        print(markdown_blocks(diff_blocks(found)))
    else:
        print_blocks(diff_blocks(found))
    raise typer.Exit(0 if found.equivalent else 1)
