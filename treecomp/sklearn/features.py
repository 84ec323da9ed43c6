"""Follow a fitted pipeline's columns from the raw table to the tree.

Every supported step makes each output from one input, value by value. So what the tree
sees is a function of one raw column, which repeats the step's arithmetic exactly.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import Pipeline

from treecomp.errors import TreecompError, quote

Values = NDArray[Any]
Operation = Callable[[Values], Values]

REFUSED = math.inf
"""Stands where scikit-learn would raise an error, as it does for infinity itself."""


@dataclass(frozen=True, eq=False)
class Feature:
    source: str
    operations: tuple[Operation, ...] = ()
    form: Literal["raw", "scaled", "encoded", "indicator"] = "raw"
    """What was done first, imputing aside."""
    categories: tuple[Any, ...] = ()
    """The raw values that its encoder knows."""
    gaps: tuple[Any, ...] = ()
    """The raw values that stood for "no value" in training, where a step shows that."""
    sparse: bool = False

    def then(self, operation: Operation, **first: Any) -> Feature:
        """Add an operation. `first` sets fields, if it is the first to see raw values."""
        changes = first if self.form == "raw" else {}
        return replace(self, operations=(*self.operations, operation), **changes)

    def __call__(self, values: Values) -> Values:
        """What the tree sees for these raw values: it rounds its input to float32."""
        with np.errstate(over="ignore"):
            for operation in self.operations:
                values = operation(values)
            return values.astype(np.float32).astype(np.float64)


def trace(name: str, step: Any, features: Sequence[Feature]) -> list[Feature]:
    """The outputs of a fitted step, given its inputs."""
    if step is None or step == "passthrough":
        return list(features)
    kind = type(step)  # a subclass may transform in its own way
    if kind is preprocessing.FunctionTransformer and step.func is None:
        return list(features)
    if isinstance(step, SelectorMixin) and kind.__module__.startswith("sklearn."):
        return [features[index] for index in step.get_support(indices=True)]
    if kind not in _STEPS:
        supported = ", ".join(known.__name__ for known in _STEPS)
        raise TreecompError(
            f"the step {quote(name)} ({kind.__name__}) cannot be folded into rules",
            f"use only feature selectors, {supported};\n"
            "or apply that step to the data first, and fit the rest on its output",
        )
    if kind is not Pipeline and not hasattr(step, "n_features_in_"):
        raise TreecompError(
            f"the step {quote(name)} is not fitted", "fit the pipeline as a whole"
        )
    return list(_STEPS[kind](step, features))


def is_nan(value: Any) -> bool:
    return value is pd.NA or value != value


def _pipeline(step: Any, features: Sequence[Feature]) -> Iterator[Feature]:
    for name, inner in step.steps:
        features = trace(name, inner, features)
    return iter(features)


def _by_column(step: Any, features: Sequence[Feature]) -> Iterator[Feature]:
    for name, inner, _ in step.transformers_:
        # The columns as given may be names, masks or slices; only this has positions.
        chosen = [features[at] for at in step._transformer_to_input_indices[name]]
        weight = (step.transformer_weights or {}).get(name)
        for feature in trace(name, inner, chosen) if chosen and inner != "drop" else ():
            if weight is not None:
                feature = _scale(feature, (np.multiply, weight))
            yield replace(feature, sparse=step.sparse_output_)


def _imputer(step: Any, features: Sequence[Feature]) -> Iterator[Feature]:
    for feature, fill in zip(features, step.statistics_, strict=True):
        if not is_nan(fill):  # else training had no value, and the column is dropped
            yield _on_gaps(step, feature, fill)
    if step.add_indicator:
        yield from _indicator(step.indicator_, features)


def _indicator(step: Any, features: Sequence[Feature]) -> Iterator[Feature]:
    return (_on_gaps(step, features[at], None) for at in step.features_)


def _on_gaps(step: Any, feature: Feature, fill: Any) -> Feature:
    """Fill the gaps or, with no `fill`, flag them."""
    gap = step.missing_values
    if feature.form == "scaled" and not is_nan(gap):
        raise TreecompError(
            f"{quote(feature.source)} is scaled before {quote(gap)} is read as missing",
            "put the imputer before the scaler",
        )

    def flag(values: Values) -> Values:
        return np.asarray(values != values if is_nan(gap) else values == gap)

    gaps = feature.gaps if is_nan(gap) else (*feature.gaps, gap)
    if fill is None:
        return feature.then(flag, form="indicator", gaps=gaps)
    return feature.then(lambda values: np.where(flag(values), fill, values), gaps=gaps)


def _scale(feature: Feature, *arithmetic: tuple[np.ufunc, Any]) -> Feature:
    def apply(values: Values) -> Values:
        values = values.astype(np.float64)
        for operator, operand in arithmetic:
            if feature.sparse and operator is np.divide:  # which rounds differently
                operator, operand = np.multiply, 1 / operand
            values = operator(values, operand)
        return values

    return feature.then(apply, form="scaled")


def _scaler(step: Any, features: Sequence[Feature]) -> Iterator[Feature]:
    plan: list[tuple[np.ufunc, Any]]
    limits = getattr(step, "feature_range", (-1, 1))
    match step:
        case preprocessing.MinMaxScaler():
            plan = [(np.multiply, step.scale_), (np.add, step.min_)]
        case preprocessing.StandardScaler(with_mean=True):
            plan = [(np.subtract, step.mean_), (np.divide, step.scale_)]
        case preprocessing.RobustScaler():
            plan = [(np.subtract, step.center_), (np.divide, step.scale_)]
        case _:
            plan = [(np.divide, step.scale_)]
    clip = [(np.maximum, limits[0]), (np.minimum, limits[1])]
    for at, feature in enumerate(features):
        own = [(operator, by[at]) for operator, by in plan if by is not None]
        yield _scale(feature, *own, *(clip if getattr(step, "clip", False) else ()))


def _groups(step: Any, at: int) -> tuple[dict[Any, int], int | None]:
    """Each category's position, and the last one if infrequent categories share it."""
    rare = getattr(step, "infrequent_categories_", None)
    rare = {} if rare is None or rare[at] is None else dict.fromkeys(_keys(rare[at]))
    skip_nan = isinstance(step, preprocessing.OrdinalEncoder)
    frequent = [
        key
        for key in _keys(step.categories_[at])
        if key not in rare and not (skip_nan and key is math.nan)
    ]
    positions = {key: position for position, key in enumerate(frequent)}
    return positions | dict.fromkeys(rare, len(frequent)), (
        len(frequent) if rare else None
    )


def _keys(values: Values) -> list[Any]:
    """Values to look up: a dict finds NaN only as the very same object."""
    return [math.nan if is_nan(value) else value for value in values.tolist()]


def _encode(
    step: Any, at: int, feature: Feature, codes: dict[Any, Any], unknown: float
) -> Feature:
    if feature.form == "scaled":
        raise TreecompError(
            f"{quote(feature.source)} is scaled before it is encoded as categories",
            "encode the raw column",
        )
    known = _keys(step.categories_[at])
    return feature.then(
        lambda values: np.array([codes.get(k, unknown) for k in _keys(values)], float),
        form="encoded",
        categories=tuple(known),
        gaps=(*feature.gaps, *(key for key in known if key is None or key is math.nan)),
    )


def _ordinal(step: Any, features: Sequence[Feature]) -> Iterator[Feature]:
    unknown = REFUSED if step.handle_unknown == "error" else step.unknown_value
    for at, feature in enumerate(features):
        codes, _ = _groups(step, at)
        if is_nan(step.categories_[at][-1]):
            codes[math.nan] = step.encoded_missing_value
        yield _encode(step, at, feature, codes, unknown)


def _one_hot(step: Any, features: Sequence[Feature]) -> Iterator[Feature]:
    for at, feature in enumerate(features):
        positions, rare = _groups(step, at)
        unknown = {"error": REFUSED, "ignore": None}.get(step.handle_unknown, rare)
        encoded = _encode(
            step, at, feature, positions, -1 if unknown is None else unknown
        )
        dropped = None
        if step.drop_idx_ is not None and step.drop_idx_[at] is not None:
            dropped = positions[_keys(step.categories_[at])[step.drop_idx_[at]]]
        for position in range(max(positions.values()) + 1):
            if position != dropped:
                yield replace(encoded.then(_is(position)), sparse=step.sparse_output)


def _is(position: int) -> Operation:
    return lambda values: np.where(values == REFUSED, REFUSED, values == position)


_STEPS: dict[type, Callable[[Any, Sequence[Feature]], Iterator[Feature]]] = {
    Pipeline: _pipeline,
    ColumnTransformer: _by_column,
    preprocessing.OneHotEncoder: _one_hot,
    preprocessing.OrdinalEncoder: _ordinal,
    SimpleImputer: _imputer,
    MissingIndicator: _indicator,
    preprocessing.StandardScaler: _scaler,
    preprocessing.MinMaxScaler: _scaler,
    preprocessing.MaxAbsScaler: _scaler,
    preprocessing.RobustScaler: _scaler,
}
