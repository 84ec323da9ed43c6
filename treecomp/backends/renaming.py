"""Give columns the names that one output knows them by."""

from collections.abc import Mapping
from dataclasses import replace

from treecomp.errors import TreecompError, quote, suggest
from treecomp.ir.conditions import Condition
from treecomp.ir.rules import RuleSet
from treecomp.ir.tree import Candidate, Node


def rename_columns(rules: RuleSet, names: Mapping[str, str]) -> RuleSet:
    if not names:
        return rules
    _check(rules, names)

    def condition(old: Condition) -> Condition:
        return old._replace(column=names[old.column]) if old.column in names else old

    def candidate(old: Candidate) -> Candidate:
        branches = (replace(b, condition=condition(b.condition)) for b in old.branches)
        name = names.get(old.column, old.column)
        return replace(old, column=name, branches=tuple(branches))

    def node(old: Node) -> Node:
        return old._replace(
            condition=old.condition and condition(old.condition),
            candidates=tuple(map(candidate, old.candidates)),
        )

    tree = rules.tree
    return replace(
        rules,
        columns=tuple(
            replace(c, name=names.get(c.name, c.name)) for c in rules.columns
        ),
        rules=tuple(
            rule._replace(conditions=tuple(map(condition, rule.conditions)))
            for rule in rules.rules
        ),
        tree=tree and replace(tree, nodes=tuple(map(node, tree.nodes))),
    )


def _check(rules: RuleSet, names: Mapping[str, str]) -> None:
    owners = {name: name for name in rules.column if name not in names}
    for old, new in names.items():
        setting = ("columns", old)
        if old not in rules.column:
            cause = f"columns: {quote(old)} is not a column of the rules"
            raise TreecompError(cause, suggest(old, rules.column), setting=setting)
        if not new:
            cause = f"columns: {quote(old)} has no new name"
            raise TreecompError(cause, "give it one, or remove it", setting=setting)
        if (other := owners.setdefault(new, old)) != old:
            cause = (
                f"columns: {quote(old)} and {quote(other)} would both be {quote(new)}"
            )
            raise TreecompError(cause, "give each its own name", setting=setting)
