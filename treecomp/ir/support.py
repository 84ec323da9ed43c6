"""Count the rows that each rule decides."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecomp.ir.evaluate import Indexes
from treecomp.ir.rules import Rule, RuleSet


def count_rows(
    rules: RuleSet,
    decided: Indexes,
    y: NDArray[Any],
    weight: NDArray[np.float64] | None = None,
) -> NDArray[Any]:
    """Rows, or their weight, by rule and label; for regression, in one column.

    The counts of batches add up.
    """
    width = len(rules.target.labels)
    keys = decided * width + y if width else decided
    size = len(rules.rules)
    return np.bincount(keys, weight, size * (width or 1)).reshape(size, -1)


def with_counts(
    rules: RuleSet, counts: NDArray[Any], weights: NDArray[Any] | None = None
) -> RuleSet:
    """The same predictions, with the supports and probabilities of `count_rows`."""

    def counted(rule: Rule, rows: list[int], shares: list[float]) -> Rule:
        if not rules.target.labels:
            return rule._replace(support=sum(rows))
        # A person's rule stays certain, and one that lost all its rows stays as learned.
        if rule.origin == "learned" and any(rows) and tuple(rows) != rule.counts:
            total = math.fsum(shares)
            rule = rule._replace(probabilities=tuple(share / total for share in shares))
        return rule._replace(support=sum(rows), counts=tuple(rows))

    shares = counts if weights is None else weights
    listed = map(counted, rules.rules, counts.tolist(), shares.tolist(), strict=True)
    return replace(rules, rules=tuple(listed))


def without_counts(rules: RuleSet) -> RuleSet:
    """For rules that changed away from their training rows, which now fall otherwise."""
    listed = (r._replace(support=0, counts=(), spread=None) for r in rules.rules)
    return replace(rules, rules=tuple(listed))
