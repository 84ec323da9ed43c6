"""Passes that shorten rules. Every row keeps its rule, and every rule its id."""

from dataclasses import replace

from treecomp.ir.boxes import narrow
from treecomp.ir.reach import reaches
from treecomp.ir.rules import RuleSet


def merge_conditions(rules: RuleSet) -> RuleSet:
    """Leave one condition a column, and drop rules that contradict themselves."""
    merged = []
    for rule in rules.rules:
        box = narrow({}, rule.conditions)
        if box is not None:
            changed = len(box) < len(rule.conditions)
            merged.append(
                rule._replace(conditions=(*box.values(),)) if changed else rule
            )
    return replace(rules, rules=tuple(merged))


def drop_true_conditions(rules: RuleSet) -> RuleSet:
    """Drop conditions that every value meets."""
    domains = {name: column.domain for name, column in rules.column.items()}
    shortened = []
    for rule in rules.rules:
        # Only a condition that takes missing values can take everything.
        kept = [t for t in rule.conditions if not t.missing or t != domains[t.column]]
        changed = len(kept) < len(rule.conditions)
        shortened.append(rule._replace(conditions=tuple(kept)) if changed else rule)
    return replace(rules, rules=tuple(shortened))


def drop_shadowed_rules(rules: RuleSet) -> RuleSet:
    """Drop rules whose every row an earlier rule takes."""
    if rules.tree is not None:  # its leaves do not overlap
        return rules
    reached = {reach.rule.id for reach in reaches(rules)}
    kept = tuple(rule for rule in rules.rules if rule.id in reached)
    return rules if len(kept) == len(rules.rules) else replace(rules, rules=kept)


PASSES = (merge_conditions, drop_true_conditions, drop_shadowed_rules)


def simplify(rules: RuleSet) -> RuleSet:
    for apply in PASSES:
        rules = apply(rules)
    return rules
