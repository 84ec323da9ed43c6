"""The `model:` section of the config."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from treecomp.errors import TreecompError, quote, suggest
from treecomp.ir.columns import Task
from treecomp.settings import Settings

Algorithm = Literal["id3", "c45", "cart", "compact"]
Prune = Literal["none", "leaf_cost", "pessimistic", "cost_complexity"]
Positive = Annotated[float, Field(gt=0)]

_MOST = 10**12  # beyond any table, and well within what arrays of counts hold
_USUAL_PRUNING = {"id3": "leaf_cost", "c45": "pessimistic", "cart": "cost_complexity"}


class ModelSettings(Settings):
    algorithm: Algorithm = Field(
        "id3", description="How to learn; under regression the default is cart."
    )
    task: Task = Field("classification", description="Predict a label or a number.")
    prune: Prune | None = Field(
        None, description="How to cut the tree back; the default goes by algorithm."
    )
    max_depth: int | None = Field(
        None, ge=0, le=_MOST, description="The most splits on the way to a rule."
    )
    max_rules: int | None = Field(None, ge=1, le=_MOST, description="The most rules.")
    min_samples_leaf: int = Field(
        1, ge=1, le=_MOST, description="The training rows that every rule needs."
    )
    confidence: float = Field(
        0.25, gt=0, le=0.5, description="For pessimistic pruning: less prunes more."
    )
    class_weight: Literal["balanced"] | dict[str, Positive] | None = Field(
        None, description="balanced, or a weight for each label; the others weigh 1."
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Fixes every random choice.")
    detail: Positive = Field(1.0, description="For compact: more gives more rules.")

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        filled = {
            key: value
            for key, value in given.items()
            if value is not None or key not in cls.model_fields
        }
        regression = filled.get("task") == "regression"
        algorithm = filled.setdefault("algorithm", "cart" if regression else "id3")
        usual = _USUAL_PRUNING.get(str(algorithm))
        filled.setdefault("prune", "cost_complexity" if regression and usual else usual)
        return filled

    @field_validator("class_weight", mode="before")
    @classmethod
    def _labels_as_text(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            if given not in ("balanced", None):
                raise _refusal(
                    "class_weight",
                    f"cannot be {quote(given)}",
                    "write balanced, or a weight for each label: {yes: 5, no: 1}",
                )
            return given
        for label, weight in given.items():
            if not _is_positive(weight):
                raise _refusal(
                    "class_weight",
                    f"gives {quote(label)} the weight {quote(weight)}",
                    "use a number above 0",
                )
        return {str(label): weight for label, weight in given.items()}

    @model_validator(mode="after")
    def _refuse_nonsense(self) -> ModelSettings:
        compact, regression = self.algorithm == "compact", self.task == "regression"
        if regression and self.algorithm in ("c45", "compact"):
            cause = f"{self.algorithm} cannot predict a number"
            raise _refusal("algorithm", cause, "use cart for task: regression")
        if regression and self.prune in ("leaf_cost", "pessimistic"):
            cause = f"{self.prune} counts wrong labels, which regression has none of"
            raise _refusal("prune", cause, "use cost_complexity or none")
        if regression and self.class_weight is not None:
            cause = "does not apply to regression"
            raise _refusal("class_weight", cause, "to weigh rows, use data.weight")
        if compact and self.prune is not None:
            cause = "does not apply to algorithm: compact"
            raise _refusal("prune", cause, "set its size with detail or max_rules")
        if not compact and self._is_changed("detail"):
            cause = "applies only to algorithm: compact"
            raise _refusal("detail", cause, "set a tree's size with max_rules")
        if self.prune != "pessimistic" and self._is_changed("confidence"):
            cause = "applies only to pessimistic pruning"
            raise _refusal("confidence", cause, "remove it, or set prune: pessimistic")
        return self

    def _is_changed(self, name: str) -> bool:
        return bool(getattr(self, name) != type(self).model_fields[name].default)

    def in_force(self) -> tuple[tuple[str, str], ...]:
        """Each setting that bears on the result, as a config would write it."""
        values = self.model_dump(exclude_none=True)
        if self.prune != "pessimistic":
            del values["confidence"]
        if self.algorithm != "compact":
            del values["detail"]
            if self.prune != "cost_complexity":
                del values["seed"]
        if isinstance(self.class_weight, dict):
            pairs = sorted(self.class_weight.items())
            listed = ", ".join(f"{quote(label)}: {w:g}" for label, w in pairs)
            values["class_weight"] = f"{{{listed}}}"
        return tuple((name, str(value)) for name, value in values.items())


def unknown_label(label: str, labels: tuple[object, ...]) -> TreecompError:
    cause = f"names {quote(label)}, which is not a label of the target"
    return _refusal("class_weight", cause, suggest(label, labels))


def _is_positive(weight: Any) -> bool:
    try:
        return 0 < float(weight) < float("inf")
    except TypeError, ValueError:
        return False


def _refusal(name: str, cause: str, fix: str) -> TreecompError:
    return TreecompError(f"model.{name} {cause}", fix, setting=("model", name))
