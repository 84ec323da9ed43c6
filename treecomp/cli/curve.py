"""`treecomp curve`."""

import math
from typing import Annotated
lazy from dataclasses import asdict

import typer

from treecomp.cli.options import ConfigArgument, JsonOption
lazy from treecomp.backends.report.blocks import Paragraph, filled_table
lazy from treecomp.backends.report.wording import decimal, percent
lazy from treecomp.cli.printing import print_blocks
lazy from treecomp.config import load_config
lazy from treecomp.curve import Point, trace
lazy from treecomp.ir.plain import to_json


def _above_zero(details: list[float] | None) -> list[float] | None:
    if not all(0 < detail < math.inf for detail in details or ()):
        raise typer.BadParameter("give a number above 0, such as 0.5 or 2")
    return details


def curve(
    config: ConfigArgument,
    detail: Annotated[
        list[float] | None,
        typer.Option(
            metavar="NUMBER",
            callback=_above_zero,
            help="A value to try; repeat it for more. Default: 0.25, 0.5, 1, 2 and 4.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Size against held-out accuracy for algorithm: compact, to choose model.detail."""
    points = trace(load_config(config), detail or ())
    (_print_json if as_json else _print_table)(points)


def _print_json(points: list[Point]) -> None:
    print(to_json({"points": [asdict(point) for point in points]}))


def _print_table(points: list[Point]) -> None:
    headers = (
        "Model",
        "Rules",
        "Conditions",
        "Categories listed",
        "Accuracy",
        "AUC",
        "",
    )
    rows = [
        (
            f"compact, detail: {point.detail:g}" if point.detail else point.algorithm,
            f"{point.rules:,}",
            f"{point.conditions:,}",
            f"{point.category_values:,}",
            percent(point.evaluation.accuracy),
            decimal(point.evaluation.auc),
            "your config" if point.configured else "",
        )
        for point in points
    ]
    held = points[0].evaluation
    method = held.source or (f"{held.folds} folds" if held.folds else "a holdout")
    summary = (
        f"Accuracy and AUC are for {held.rows:,} held-out rows ({method})."
        f" Always giving the commonest label scores {percent(held.baseline)}."
    )
    print_blocks([filled_table(headers, rows, range(1, 6)), Paragraph(summary)])
