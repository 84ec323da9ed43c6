"""Rules and rule sets."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Literal, NamedTuple

from treecomp.ir.columns import Column, Target
from treecomp.ir.conditions import Condition
from treecomp.ir.provenance import Provenance
from treecomp.ir.quality import Evaluation
from treecomp.ir.tree import Tree
from treecomp.ir.values import Label

Origin = Literal["learned", "override", "abstention"]


class Rule(NamedTuple):
    id: int
    """1, 2, … for learned rules; -1, -2, … for the overrides and abstentions before them."""
    conditions: tuple[Condition, ...]
    """All must hold. One for each column, in the order that they are first tested."""
    prediction: Label | None
    """None abstains."""
    probabilities: tuple[float, ...] = ()
    """Each label's share of the weight. Empty for regression and for abstentions."""
    support: int = 0
    """The real training rows that this rule decides."""
    counts: tuple[int, ...] = ()
    """Those rows by label."""
    spread: float | None = None
    """For regression, the standard deviation of their targets."""
    reason: str | None = None
    """Why a person wrote this rule."""

    @property
    def origin(self) -> Origin:
        if self.id > 0:
            return "learned"
        return "abstention" if self.prediction is None else "override"


@dataclass(frozen=True, repr=False)
class RuleSet:
    """An ordered list: the first rule that matches decides, and every row matches one.

    Only `target`, `columns` and `rules` give meaning.
    """

    target: Target
    columns: tuple[Column, ...]
    rules: tuple[Rule, ...]
    tree: Tree | None = None
    evaluation: Evaluation | None = None
    provenance: Provenance | None = None

    @cached_property
    def column(self) -> dict[str, Column]:
        """The columns by name."""
        return {column.name: column for column in self.columns}

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        """The columns that some rule tests: all that a row needs."""
        tested = {test.column for rule in self.rules for test in rule.conditions}
        return tuple(column for column in self.columns if column.name in tested)

    @cached_property
    def label_codes(self) -> dict[Label, int]:
        """Each label's index in `target.labels`, `probabilities` and `counts`."""
        return {label: code for code, label in enumerate(self.target.labels)}

    def confidence(self, rule: Rule) -> float | None:
        """The probability of the label that the rule gives."""
        if rule.prediction is None or not rule.probabilities:
            return None
        return rule.probabilities[self.label_codes[rule.prediction]]

    def __repr__(self) -> str:
        return f"<{len(self.rules)} rules for {self.target.name!r}>"


def once[T](derive: Callable[[RuleSet], T]) -> Callable[[RuleSet], T]:
    """Keep a function's result on the rule set, as `cached_property` would."""
    key = f"_{derive.__name__}"

    @wraps(derive)
    def cached(rules: RuleSet) -> T:
        kept: dict[str, T] = vars(rules)
        if key not in kept:
            kept[key] = derive(rules)
        return kept[key]

    return cached
