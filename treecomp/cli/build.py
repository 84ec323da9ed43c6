"""`treecomp build`."""

from pathlib import Path
from typing import Annotated

import typer

from treecomp.cli.options import ConfigArgument, JsonOption
from treecomp.cli.terminal import harmless
lazy from treecomp.api import Built, build_outputs, refuse_stale
lazy from treecomp.cli.headline import headline
lazy from treecomp.ir.plain import to_json


def build(
    config: ConfigArgument,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; fail if an output is stale.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Train, check and write every output."""
    built = build_outputs(config, write=not check)
    changed = "stale" if check else "written"
    states = {
        path: changed if path in built.changed else "up to date" for path in built.paths
    }
    (_print_json if as_json else _print_summary)(built, states)
    if check:
        refuse_stale(built, config)


def _print_json(built: Built, states: dict[Path, str]) -> None:
    checks = {checked.path: checked for checked in built.checks}
    outputs = [
        {
            "path": str(path),
            "state": state,
            "rows_run": checks[path].rows if path in checks else 0,
            "not_run": checks[path].not_run if path in checks else None,
        }
        for path, state in states.items()
    ]
    rules = built.rules
    result = {
        "rules": len(rules.rules),
        "conditions": sum(len(rule.conditions) for rule in rules.rules),
        "fingerprint": rules.fingerprint,
        "evaluation": rules.evaluation,
        "outputs": outputs,
    }
    print(to_json(result))


def _print_summary(built: Built, states: dict[Path, str]) -> None:
    findings = {checked.path: str(checked) for checked in built.checks}
    width = max(len(str(path)) for path in states)
    print(harmless(headline(built.rules)))
    for path, state in states.items():
        finding = f"; {findings[path]}" if findings.get(path) else ""
        print(harmless(f"  {path!s:{width}}  {state}{finding}"))
