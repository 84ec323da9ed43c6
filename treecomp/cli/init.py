"""`treecomp init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from treecomp.cli import reading
from treecomp.cli.options import JsonOption
lazy from treecomp.backends.report.blocks import Paragraph, Table
lazy from treecomp.cli.printing import print_blocks
lazy from treecomp.ir.plain import to_json
lazy from treecomp.starter import start


@reading.with_options
def init(
    options: reading.Options,
    data: reading.DataArgument,
    target: Annotated[str, typer.Option(metavar="COLUMN", help="What to predict.")],
    task: Annotated[
        str,
        typer.Option(metavar="classification|regression", help="A label or a number."),
    ] = "classification",
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="The config to write."),
    ] = Path("config.yaml"),
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Leave it out. Repeatable."),
    ] = None,
    types: Annotated[
        list[str] | None,
        typer.Option("--type", metavar="COLUMN=TYPE", help="Its type. Repeatable."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what a table holds, and write a config that builds as it stands."""
    typed = dict(pair.rpartition("=")[::2] for pair in types or ())
    more = {"path": str(data), "target": target, "ignore": ignore, "types": typed}
    options = {key: value for key, value in more.items() if value} | options
    with reading.naming_options():
        rows, found = start(options, task, output)
    if as_json:
        listed = [column._asdict() for column in found]
        print(to_json({"config": str(output), "rows": rows, "columns": listed}))
        return
    cells = [
        [c.name, c.type, f"{c.missing:,}" if c.missing else "", c.values] for c in found
    ]
    advice = "For fewer rules, often more accurate too, set `algorithm: compact` in it."
    print_blocks(
        [
            Paragraph(f"{data.name}: {rows:,} rows"),
            Table(["Column", "Type", "Missing", "Values"], cells, numeric=[2]),
            Paragraph(
                f"Wrote {output}. Next: treecomp build {shlex.quote(str(output))}"
            ),
            *([Paragraph(advice)] if task == "classification" else []),
        ]
    )
