"""treecomp's learners as scikit-learn estimators."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from treecomp.data.read import read_table
from treecomp.data.settings import DataSettings
from treecomp.data.table import Table
from treecomp.errors import TreecompError
from treecomp.ir.columns import Task
from treecomp.learn.fit import fit
from treecomp.learn.settings import ModelSettings
from treecomp.model import Rules
from treecomp.validation import explaining

_DATA_SETTINGS = ("types", "missing")


class _RuleEstimator(BaseEstimator):  # type: ignore[misc]
    rules_: Rules
    """The fitted rules."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _frame(self, X: Any, reset: bool = False) -> Any:
        """X as a pandas frame, under the names that the rules use."""
        if not reset:
            check_is_fitted(self)
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            frame = X if isinstance(X, pd.DataFrame) else X.to_pandas()
        else:
            array = validate_data(
                self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan"
            )
            frame = pd.DataFrame(array, copy=False).infer_objects()
        numbered = [f"x{at}" for at in range(self.n_features_in_)]
        return frame.set_axis(getattr(self, "feature_names_in_", numbered), axis=1)

    def _read(self, X: Any, y: Any, name: object, weight: Any, task: Task) -> Table:
        frame = self._frame(X, reset=True)
        raw = {key: getattr(self, key) for key in _DATA_SETTINGS}
        if not hasattr(self, "feature_names_in_"):  # an array holds no identifiers
            raw["features"] = list(frame.columns)
        raw["target"] = _free_name(name if isinstance(name, str) else "target", frame)
        if task == "classification":
            raw["types"] = {**(raw["types"] or {}), raw["target"]: "category"}
        added = {raw["target"]: y}
        if weight is not None:
            raw["weight"] = _free_name("sample_weight", [*frame, *added])
            added[raw["weight"]] = _numbers(weight, "sample_weight")
        check_consistent_length(frame, *added.values())
        with explaining(raw):
            settings = DataSettings.model_validate(raw)
        return read_table(settings, task, frame.assign(**added))

    def _learn(self, table: Table) -> Self:
        raw = {k: v for k, v in self.get_params().items() if k not in _DATA_SETTINGS}
        with explaining(raw):
            settings = ModelSettings.model_validate(raw | {"task": table.target.task})
        self.rules_ = Rules.of(fit(table, settings))
        return self


class RuleClassifier(ClassifierMixin, _RuleEstimator):  # type: ignore[misc]
    """Learns rules that give a label. The parameters are a config's settings."""

    def __init__(
        self,
        algorithm: str = "id3",
        *,
        prune: str | None = None,
        max_depth: int | None = None,
        max_rules: int | None = None,
        min_samples_leaf: int = 1,
        confidence: float | None = None,
        detail: float | None = None,
        class_weight: str | Mapping[Any, float] | None = None,
        seed: int = 0,
        types: Mapping[str, str] | None = None,
        missing: Sequence[str] | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.prune = prune
        self.max_depth = max_depth
        self.max_rules = max_rules
        self.min_samples_leaf = min_samples_leaf
        self.confidence = confidence
        self.detail = detail
        self.class_weight = class_weight
        self.seed = seed
        self.types = types
        self.missing = missing

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        name = getattr(y, "name", None)
        # scikit-learn would turn pandas' own integers and booleans into floats.
        y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        if pd.isna(y).any():
            raise ValueError("y holds NaN or None: drop the rows that have no label")
        check_classification_targets(y)
        # Codes stand in for the labels, so that reading merges and drops none.
        self.classes_, codes = np.unique(y, return_inverse=True)
        with _as_value_errors():
            table = self._read(X, codes, name, sample_weight, "classification")
            # A label whose rows all weigh nothing is not among the rules' labels.
            self._codes = np.array(table.target.labels)
            labels = [np.asarray(label).item() for label in self.classes_[self._codes]]
            target = replace(table.target, labels=tuple(labels))
            return self._learn(replace(table, target=target))

    def predict(self, X: Any) -> NDArray[Any]:
        with _as_value_errors():
            frame = self._frame(X)
            return self.rules_.predict(frame).astype(self.classes_.dtype)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        with _as_value_errors():
            frame = self._frame(X)
            shares = np.zeros((len(frame), len(self.classes_)))
            shares[:, self._codes] = self.rules_.predict_proba(frame)
            return shares


class RuleRegressor(RegressorMixin, _RuleEstimator):  # type: ignore[misc]
    """Learns rules that give a number. The parameters are a config's settings."""

    def __init__(
        self,
        algorithm: str = "cart",
        *,
        prune: str | None = None,
        max_depth: int | None = None,
        max_rules: int | None = None,
        min_samples_leaf: int = 1,
        seed: int = 0,
        types: Mapping[str, str] | None = None,
        missing: Sequence[str] | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.prune = prune
        self.max_depth = max_depth
        self.max_rules = max_rules
        self.min_samples_leaf = min_samples_leaf
        self.seed = seed
        self.types = types
        self.missing = missing

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        name, y = getattr(y, "name", None), _numbers(column_or_1d(y, warn=True), "y")
        with _as_value_errors():
            return self._learn(self._read(X, y, name, sample_weight, "regression"))

    def predict(self, X: Any) -> NDArray[np.float64]:
        with _as_value_errors():
            frame = self._frame(X)
            return self.rules_.predict(frame).astype(np.float64)


def _numbers(values: Any, name: str) -> Any:
    array = check_array(values, ensure_2d=False, dtype=np.float64, input_name=name)
    return column_or_1d(array)


def _free_name(name: str, taken: Any) -> str:
    while name in taken:
        name += "_"
    return name


@contextmanager
def _as_value_errors() -> Iterator[None]:
    """scikit-learn's users and tools expect bad input to raise ValueError."""
    try:
        yield
    except TreecompError as error:
        raise ValueError(str(error)) from None
