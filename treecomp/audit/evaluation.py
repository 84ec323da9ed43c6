"""Choose rows that the rules did not learn from, and judge the rules on them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.audit.metrics import Answers, measure
from treecomp.audit.settings import EvaluationSettings
from treecomp.audit.training_rows import decide_table
from treecomp.data.read import Rows
from treecomp.data.table import Table
from treecomp.errors import CheckFailed, TreecompError
from treecomp.feedback import Silence, listening, progress
from treecomp.ir.cells import Mask, count_missing, to_number
from treecomp.ir.evaluate import Indexes, decide
from treecomp.ir.quality import Evaluation
from treecomp.ir.rules import Rule, RuleSet
from treecomp.ir.support import count_rows

Learn = Callable[[Table], RuleSet]

DEFAULT_FOLDS = 5
_THRESHOLDS = ("min_accuracy", "min_auc", "min_r2", "max_mae", "max_rmse")


def cross_validate(table: Table, learn: Learn, settings: EvaluationSettings) -> RuleSet:
    """Rules learned from all rows, judged by repeating all of learning in each fold."""
    rules = learn(table)
    folds = min(settings.folds or DEFAULT_FOLDS, len(table))
    order = _stratified(table, settings.seed)
    judged_by = np.empty(len(table), dtype=np.intp)

    def judge_fold(fold: int, first: int) -> RuleSet:
        held = order[fold::folds]
        fold_rules = learn(_without(table, held))
        judged_by[held] = first + decide_table(fold_rules, table.take(held))
        return fold_rules

    judges = rules_of_folds(folds, judge_fold)
    answers = Answers(
        table.y, table.weight, judges, judged_by, decide_table(rules, table)
    )
    return evaluated(rules, answers, folds)


def hold_out(table: Table, learn: Learn, settings: EvaluationSettings) -> RuleSet:
    """Rules learned from part of the rows, and judged on the rest."""
    assert settings.holdout is not None
    size = min(max(1, round(settings.holdout * len(table))), len(table) - 1)
    order = _stratified(table, settings.seed)
    held = order[(2 * np.arange(size) + 1) * len(table) // (2 * size)]
    rest = _without(table, held)
    rules = learn(after_holdout(rest, size, missing_rows(rest)))
    rows = table.take(held)
    decided = decide_table(rules, rows)
    return evaluated(rules, Answers(rows.y, rows.weight, rules.rules, decided, decided))


def rules_of_folds(folds: int, judge_fold: Callable[[int, int], RuleSet]) -> list[Rule]:
    """All in one list. `judge_fold` gets a fold, and where in the list its rules start."""
    judges: list[Rule] = []
    with progress("Cross-validating", folds) as advance, listening(Silence()):
        for fold in range(folds):
            judges += judge_fold(fold, len(judges)).rules
            advance(1)
    return judges


def missing_rows(table: Table) -> dict[str, int]:
    return {c.name: count_missing(c, table.cells[c.name]) for c in table.columns}


def after_holdout(table: Table, held: int, missing: Mapping[str, int]) -> Table:
    """Described as it is without `held` rows. `missing` counts those that are left."""
    before = table.provenance
    dropped = (*before.rows_dropped, ("held out for evaluation", held))
    provenance = replace(
        before, rows_used=before.rows_used - held, rows_dropped=dropped
    )
    columns = tuple(replace(c, missing_rows=missing[c.name]) for c in table.columns)
    return replace(table, columns=columns, provenance=provenance)


def evaluated(rules: RuleSet, answers: Answers, folds: int | None = None) -> RuleSet:
    """With the figures of so many folds, or else of a holdout."""
    rows = len(answers.y)
    heading = Evaluation("cross-validation" if folds else "holdout", rows, folds)
    return replace(rules, evaluation=measure(rules, answers, heading))


def judge(rules: RuleSet, rows: Rows, source: str) -> Evaluation | None:
    """How the rules do on those of a file's rows that have a target, if any has."""
    if rows.y is None:
        return None
    known = _have_targets(rules, rows.y)
    if not known.any():
        return None
    decided = decide(rules, rows.cells, rows.count)[known]
    weight = None if rows.weight is None else rows.weight[known]
    answers = Answers(rows.y[known], weight, rules.rules, decided, decided)
    return measure(rules, answers, Evaluation("file", len(decided), source=source))


def is_training_data(rules: RuleSet, rows: Rows) -> bool:
    """Whether the rows show all that the rules recorded of their table, holdout and all."""
    if rows.y is None or len(rules.rules) < 2:
        return False
    known = _have_targets(rules, rows.y)
    cells = {name: column[known] for name, column in rows.cells.items()}
    for column in rules.inputs:
        if column.low is not None and column.high is not None:
            ends = to_number(column.low), to_number(column.high)
            if not all((cells[column.name] == end).any() for end in ends):
                return False
    decided, y = decide(rules, cells, int(known.sum())), rows.y[known]
    supports = np.bincount(decided, minlength=len(rules.rules))
    trained = np.array([rule.support for rule in rules.rules])
    if (stored := rules.evaluation) and stored.method == "holdout" and stored.rules:
        held_out = [rule.support for rule in stored.rules]
        if np.array_equal(supports, trained + held_out):
            return True
    if not np.array_equal(supports, trained):
        return False
    # A designed experiment fills each rule alike every time, so the targets must agree too.
    if not rules.target.labels:
        return rows.weight is not None or _spreads_agree(rules, decided, y)
    if y.max(initial=0) >= len(rules.target.labels):
        return False
    counts = zip(rules.rules, count_rows(rules, decided, y).tolist(), strict=True)
    return all(rule.counts in ((), tuple(found)) for rule, found in counts)


def _spreads_agree(rules: RuleSet, decided: Indexes, y: NDArray[Any]) -> bool:
    at = max(range(len(rules.rules)), key=lambda index: rules.rules[index].support)
    spread = rules.rules[at].spread
    if spread is None or rules.rules[0].origin == "override":  # which took rows away
        return True
    return bool(np.isclose(y[decided == at].std(), spread, rtol=1e-3))


def _have_targets(rules: RuleSet, y: NDArray[Any]) -> Mask:
    return y >= 0 if rules.target.labels else ~np.isnan(y)


def enforce(evaluation: Evaluation, settings: EvaluationSettings) -> None:
    """Fail if a figure is on the wrong side of its threshold."""
    for key in _THRESHOLDS:
        if (limit := getattr(settings, key)) is None:
            continue
        side, figure = key.split("_")
        found, setting = getattr(evaluation, figure), ("evaluation", key)
        if found is None:
            raise TreecompError(
                f"evaluation.{key} cannot be checked: these rules and rows have no {figure}",
                "accuracy and AUC are for classification; R², MAE and RMSE for regression",
                setting=setting,
            )
        if found < limit if side == "min" else found > limit:
            raise CheckFailed(
                f"held-out {figure} is {found:.6g}, but evaluation.{key} is {limit:g}",
                "try another model.algorithm or more data, or relax the threshold",
                setting=setting,
            )


def _stratified(table: Table, seed: int) -> Indexes:
    """The rows by target and then by chance, so that every n-th makes a fair sample."""
    if len(table) < 2:
        raise TreecompError(
            "one row is too few to hold any out", "add rows", setting=("evaluation",)
        )
    # RandomState, unlike Generator, gives the same stream in every NumPy release.
    shuffled = np.random.RandomState(seed).permutation(len(table))
    rows: Indexes = shuffled[table.y[shuffled].argsort(kind="stable")]
    return rows


def _without(table: Table, held: Indexes) -> Table:
    return table.take(np.delete(np.arange(len(table)), held))
