"""`treecomp evaluate`."""

from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from treecomp.cli import reading
from treecomp.cli.options import JsonOption, RulesArgument
lazy from treecomp.assessment import Assessment, assess
lazy from treecomp.audit.drift_report import drift_blocks
lazy from treecomp.backends.report.blocks import Block, Heading, Paragraph
lazy from treecomp.backends.report.quality import quality_blocks
lazy from treecomp.backends.report.wording import amount, percent
lazy from treecomp.cli.headline import identity
lazy from treecomp.cli.printing import print_blocks, rule_blocks
lazy from treecomp.config import load_config_or_rules
lazy from treecomp.ir.fingerprint import fingerprint
lazy from treecomp.ir.plain import to_json
lazy from treecomp.pipeline import require_quality


@reading.with_options
def evaluate(
    options: reading.Options,
    config: RulesArgument,
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="New rows, with or without their true values."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Held-out quality, overall and rule by rule; with --data, drift too."""
    settings = load_config_or_rules(config)
    with nullcontext() if settings.data else reading.naming_options():
        found = assess(settings, data, options)
    (_print_json if as_json else _print_report)(found)
    # Rules that miss a threshold even on their training rows must not pass.
    require_quality(
        settings,
        replace(found.rules, evaluation=found.rules.evaluation or found.training),
    )


def _print_json(found: Assessment) -> None:
    parts = {
        "evaluation": found.rules.evaluation,
        "training": found.training,
        "drift": found.drift,
    }
    result = {key: part and asdict(part) for key, part in parts.items()}
    print(to_json({"fingerprint": fingerprint(found.rules), **result}))


def _print_report(found: Assessment) -> None:
    rules = found.rules
    blocks: list[Block] = [Heading(identity(rules))]
    if rules.evaluation:
        blocks += quality_blocks(rules.evaluation, rules.target)
    elif training := found.training:
        figure = (
            f"accuracy {percent(training.accuracy)}"
            if rules.target.labels
            else f"MAE {amount(training.mae)}"
        )
        blocks.append(
            Paragraph(
                f"These are the training rows, not held-out ones. Training {figure}."
            )
        )
    else:
        blocks.append(
            Paragraph("These rows have no true values, so only their drift is shown.")
        )
    blocks += [Heading("By rule"), *rule_blocks(rules)]
    if found.drift:
        blocks += drift_blocks(found.drift, rules)
    print_blocks(blocks)
