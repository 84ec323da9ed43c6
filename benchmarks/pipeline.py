"""The scikit-learn tree that both sides of a race are given."""

from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

LEAVES = 128


def read(data: Path, table: str) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the target of the rows that miss no value."""
    frame = pd.read_csv(data / "classification" / f"{table}.csv").dropna()
    return frame, frame.pop(frame.columns[-1])


def text_columns(frame: pd.DataFrame) -> list[str]:
    return list(frame.select_dtypes(exclude="number"))


def fit_pipeline(frame: pd.DataFrame, target: pd.Series) -> Pipeline:
    encoder = OneHotEncoder(), text_columns(frame)
    return make_pipeline(
        make_column_transformer(encoder, remainder="passthrough"),
        DecisionTreeClassifier(max_leaf_nodes=LEAVES, random_state=0),
    ).fit(frame, target)
