"""Learning: from a table to rules."""

from dataclasses import replace

from treecomp.data.table import Table
from treecomp.feedback import note
from treecomp.ir.lower import lower
from treecomp.ir.passes import simplify
from treecomp.ir.rules import RuleSet
from treecomp.learn.export import Exporter
from treecomp.learn.settings import ModelSettings
from treecomp.learn.training import Trained, Training
lazy from treecomp.learn.compact.fit import fit_compact

_LOPSIDED = 0.75  # the commonest label's share of the rows


def fit(table: Table, settings: ModelSettings, explain: int | None = 7) -> RuleSet:
    """`explain` is how many splits, from the top, keep their rivals; None keeps all."""
    if settings.algorithm == "compact":
        return _finished(simplify(fit_compact(table, settings)), table, settings)
    return fit_tree(Training(table, settings), explain)


def fit_tree(training: Training, explain: int | None) -> RuleSet:
    table, settings = training.table, training.settings
    trained = training.train(explain)
    tree = Exporter(training, trained, in_full=explain is None).export()
    rules = lower(tree, table.target, table.columns)
    if len(rules.rules) == 1 and settings.max_rules != 1 and settings.max_depth != 0:
        note(_why_one_rule(rules, trained, settings))
    return _finished(rules, table, settings)


def _finished(rules: RuleSet, table: Table, settings: ModelSettings) -> RuleSet:
    provenance = replace(table.provenance, settings=settings.in_force())
    return replace(rules, provenance=provenance)


def _why_one_rule(rules: RuleSet, trained: Trained, settings: ModelSettings) -> str:
    (rule,) = rules.rules
    commonest = max(rule.counts, default=0) / rule.support
    if commonest == 1 or rule.spread == 0:
        return "there is a single rule, as every row has the same target"
    fixes = []
    if trained.grown_leaves == 1:
        why = "no column parts the rows in a way that the settings allow"
        fixes += ["a lower min_samples_leaf"] * (settings.min_samples_leaf > 1)
        fixes += ["algorithm: cart"] * (settings.algorithm == "c45")
    else:
        why = "pruning found no split that predicts clearly better than none"
        fixes += ["algorithm: cart"] * (settings.algorithm == "id3")
        if commonest >= _LOPSIDED and settings.class_weight is None:
            why += f", with {commonest:.1%} of the rows under one label"
            fixes.append("class_weight: balanced")
        fixes += ["a higher max_rules"] * (settings.max_rules is not None)
        fixes += ["a higher max_depth"] * (settings.max_depth is not None)
        fixes += ["prune: none with max_rules"] * (settings.prune != "none")
    tries = ", or ".join([*fixes, "columns that say more about the target"])
    return f"there is a single rule, as {why}; try {tries}"
