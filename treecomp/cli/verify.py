"""`treecomp verify`."""

from pathlib import Path
from typing import Annotated
lazy import json

import typer

from treecomp.cli.options import ConfigArgument, JsonOption
from treecomp.cli.terminal import harmless
from treecomp.errors import CheckFailed, TreecompError
lazy from treecomp.backends.targets import render_files
lazy from treecomp.config import load_config
lazy from treecomp.pipeline import make_rules
lazy from treecomp.verify.check import Checked
lazy from treecomp.verify.on_disk import require_dialect, verify_files
lazy from treecomp.verify.real_rows import read_inputs

_CHECK_THE_TABLE = (
    "the files are current, so check the table: docs/sql.md lists the column types that "
    "it needs, and `keep` leaves out a column that has a result's name"
)
_CHECK_THE_TEMPLATE = (
    "the files are current: mend your template or, if they have none, report this fault"
)


def verify(
    config: ConfigArgument,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also run on every row of this table."),
    ] = None,
    connect: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            envvar="TREECOMP_CONNECT",
            show_envvar=True,
            help="Run the SQL on this database, read-only.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run the files on disk against the rules."""
    settings = load_config(config)
    if not settings.outputs:
        raise TreecompError(
            "there are no outputs to verify",
            "list them under `outputs`",
            place=str(config),
        )
    if connect:
        require_dialect(settings.outputs, connect)
    rules = make_rules(settings)
    rows = read_inputs(data, rules.inputs, settings.data) if data else None
    findings = []
    for index, output in enumerate(settings.outputs):
        with settings.locating("outputs", index):
            rendered = render_files(rules, output)
            findings += verify_files(rules, output, rendered, rows, connect)
    (_print_json if as_json else _print_summary)(findings)
    if failed := [str(checked.path) for checked in findings if not checked.ok]:
        fix = f"to write them afresh, run: treecomp build {config}"
        if not any(checked.stale for checked in findings):
            fix = _CHECK_THE_TABLE if connect else _CHECK_THE_TEMPLATE
        raise CheckFailed(f"not as the rules have it: {', '.join(failed)}", fix)


def _print_summary(findings: list[Checked]) -> None:
    for checked in findings:
        print(harmless(f"{checked.path}: {str(checked) or 'up to date'}"))


def _print_json(findings: list[Checked]) -> None:
    files = [checked.as_json() for checked in findings]
    result = {"ok": all(checked.ok for checked in findings), "outputs": files}
    print(json.dumps(result, ensure_ascii=False))
