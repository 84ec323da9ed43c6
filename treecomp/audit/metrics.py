"""Quality figures from true values and the rules that answered."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.columns import Target
from treecomp.ir.evaluate import Indexes
from treecomp.ir.quality import Evaluation, LabelQuality, RuleQuality
from treecomp.ir.rules import Rule, RuleSet

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Answers:
    """Rows with a known target, and how each was answered."""

    y: NDArray[Any]
    """As in a table; one past the last label stands for a label that is new."""
    weight: Floats | None
    judges: Sequence[Rule]
    judged_by: Indexes
    """The rule in `judges` whose answer counts: under cross-validation, a fold's."""
    decided: Indexes
    """The rule of the rule set under evaluation that the row falls to."""


def measure(rules: RuleSet, answers: Answers, heading: Evaluation) -> Evaluation:
    """`heading`, which says how the rows were chosen, with every figure filled in."""
    abstains = np.array([rule.prediction is None for rule in answers.judges])
    kept = ~abstains[answers.judged_by]
    weight = np.ones(len(kept)) if answers.weight is None else answers.weight
    y, weight, judged_by = answers.y[kept], weight[kept], answers.judged_by[kept]
    found = replace(
        heading, weighted=answers.weight is not None, abstained=int((~kept).sum())
    )
    if rules.target.task == "regression":
        values = np.array([rule.prediction or 0.0 for rule in answers.judges])
        scores, figure = np.abs(values[judged_by] - y), "mae"
        found = _regression(found, y, scores, weight)
    else:
        codes = [rules.label_codes.get(r.prediction, 0) for r in answers.judges]  # type: ignore[arg-type]
        predicted = np.array(codes)[judged_by]
        scores, figure = predicted == y, "accuracy"
        aucs = _aucs(rules.target, answers.judges, judged_by, y, weight)
        found = _classification(found, rules.target, y, predicted, weight, aucs)

    size, decided = len(rules.rules), answers.decided[kept]
    supports = np.bincount(answers.decided, minlength=size).tolist()
    sums = np.bincount(decided, weight * scores, size)
    totals = np.bincount(decided, weight, size)
    by_rule = (
        RuleQuality(rule.id, support, **{figure: _share(part, whole)})
        for rule, support, part, whole in zip(
            rules.rules, supports, sums, totals, strict=True
        )
    )
    return replace(found, rules=tuple(by_rule))


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _classification(
    found: Evaluation,
    target: Target,
    y: NDArray[Any],
    predicted: NDArray[Any],
    weight: Floats,
    aucs: list[float | None],
) -> Evaluation:
    size = len(target.labels)
    keys, shape = y.astype(np.intp) * size + predicted, (size + 1, size)
    counts = np.bincount(keys, minlength=size * (size + 1)).reshape(shape)
    weights = np.bincount(keys, weight, size * (size + 1)).reshape(shape)
    actual, claimed = weights.sum(axis=1), weights.sum(axis=0)
    labels = tuple(
        LabelQuality(
            label,
            int(counts[code].sum()),
            precision=_share(weights[code, code], claimed[code]),
            recall=_share(weights[code, code], actual[code]),
            auc=aucs[code],
        )
        for code, label in enumerate(target.labels)
    )
    defined = [auc for auc in aucs if auc is not None]
    return replace(
        found,
        accuracy=_share(weights.trace(), weights.sum()),
        baseline=_share(actual[:size].max(), weights.sum()),
        auc=_share(math.fsum(defined), len(defined)),
        labels=labels,
        confusion=tuple(map(tuple, counts[:size].tolist())),
        new_label_rows=int(counts[size].sum()),
    )


def _aucs(
    target: Target,
    judges: Sequence[Rule],
    judged_by: Indexes,
    y: NDArray[Any],
    weight: Floats,
) -> list[float | None]:
    """Each label's area under the ROC curve. Rows of one rule tie, so rules are ranked."""
    size = len(target.labels)
    probabilities = np.array([rule.probabilities or (0.0,) * size for rule in judges])
    cells = np.bincount(judged_by * (size + 1) + y, weight, len(judges) * (size + 1))
    weights = cells.reshape(len(judges), -1)
    totals = weights.sum(axis=1)
    aucs = []
    for code in range(size):
        _, rank = np.unique(probabilities[:, code], return_inverse=True)
        hits = np.bincount(rank, weights[:, code])
        others = np.bincount(rank, totals - weights[:, code])
        outranked = (hits * (others.cumsum() - others / 2)).sum()
        aucs.append(_share(outranked, hits.sum() * others.sum()))
    return aucs


def _regression(
    found: Evaluation, y: Floats, errors: Floats, weight: Floats
) -> Evaluation:
    if not weight.sum():
        return found
    squared = np.average(errors**2, weights=weight)
    variance = np.average((y - np.average(y, weights=weight)) ** 2, weights=weight)
    return replace(
        found,
        mae=float(np.average(errors, weights=weight)),
        rmse=math.sqrt(squared),
        r2=_share(variance - squared, variance),
    )
