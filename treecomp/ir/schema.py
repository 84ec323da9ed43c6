"""The shape of a rules file. Its JSON Schema is made from this."""

from typing import Literal, NotRequired, Required, TypedDict

from pydantic import ConfigDict, NonNegativeInt, TypeAdapter

from treecomp.ir.columns import Column, Target
from treecomp.ir.provenance import Provenance
from treecomp.ir.quality import Evaluation
from treecomp.ir.values import Category, Label, Ordered

StoredCondition = TypedDict(
    "StoredCondition",
    {
        "column": Required[str],
        ">": Ordered,
        ">=": Ordered,
        "<": Ordered,
        "<=": Ordered,
        "in": tuple[Category, ...],
        "not_in": tuple[Category, ...],
        "missing": bool,
    },
    total=False,
)


class _Figures(TypedDict, total=False):
    support: NonNegativeInt
    counts: tuple[NonNegativeInt, ...]


class _Outcome(_Figures, total=False):
    probabilities: tuple[float, ...]
    spread: float


class StoredRule(_Outcome):
    id: int
    conditions: tuple[StoredCondition, ...]
    prediction: Label | None
    reason: NotRequired[str]


class StoredBranch(_Figures):
    condition: StoredCondition
    impurity: float


class StoredCandidate(TypedDict):
    column: str
    gain: float
    score: float
    branches: NotRequired[tuple[StoredBranch, ...]]


class StoredNode(_Outcome):
    parent: int | None
    condition: StoredCondition | None
    prediction: Label
    impurity: NotRequired[float]
    gain: NotRequired[float]
    candidates: NotRequired[tuple[StoredCandidate, ...]]


class StoredTree(TypedDict):
    criterion: str
    nodes: tuple[StoredNode, ...]


class RulesFile(TypedDict):
    """A treecomp rule set: the first rule whose conditions all hold decides."""

    __pydantic_config__ = ConfigDict(  # type: ignore[misc]
        strict=True, extra="forbid", allow_inf_nan=False
    )

    format: Literal[1]
    generator: NotRequired[str]
    fingerprint: NotRequired[str]
    target: Target
    columns: tuple[Column, ...]
    rules: tuple[StoredRule, ...]
    tree: NotRequired[StoredTree]
    evaluation: NotRequired[Evaluation]
    provenance: NotRequired[Provenance]


VALIDATOR = TypeAdapter(RulesFile)
