"""Rules from a rules file or from scikit-learn."""

from dataclasses import replace

from treecomp.config import Config
from treecomp.data.names import match_names
from treecomp.errors import TreecompError, quote
from treecomp.ir.columns import Column, Target
from treecomp.ir.file import load
from treecomp.ir.rules import RuleSet
lazy from treecomp.sklearn.skops_file import load_skops


def stored_rules(config: Config) -> RuleSet:
    if config.rules:
        rules = load(config.rules)
    else:
        assert config.sklearn
        rules = load_skops(config.sklearn)
    return _named(rules, config) if config.data else rules


def _named(rules: RuleSet, config: Config) -> RuleSet:
    """With the config's titles and units. scikit-learn keeps no name for its target."""
    assert config.data
    data = config.data
    name = data.target if config.sklearn else rules.target.name
    if not match_names([data.target], [name]):
        raise TreecompError(
            f"data.target is {quote(data.target)}, but the stored rules predict {quote(name)}",
            "make it that",
            setting=("data", "target"),
        )

    def shown[P: (Column, Target)](part: P) -> P:
        title = data.titles.get(part.name, part.title)
        return replace(part, title=title, unit=data.units.get(part.name, part.unit))

    target = shown(replace(rules.target, name=name))
    return replace(rules, target=target, columns=tuple(map(shown, rules.columns)))
