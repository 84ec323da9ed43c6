"""Prints orbital's SQL for a tree: python -m benchmarks.orbital_sql ROWS.parquet DIALECT

orbital needs an older Python and scikit-learn than treecomp, so this runs in an
environment of its own, and fits the tree again. The target is the last column.
"""

import sys

import orbital
import pandas as pd
from orbital.types import DoubleColumnType, StringColumnType

from benchmarks.pipeline import fit_pipeline, text_columns

if __name__ == "__main__":
    frame = pd.read_parquet(sys.argv[1])
    pipeline = fit_pipeline(frame, frame.pop(frame.columns[-1]))
    features = dict.fromkeys(frame, DoubleColumnType())
    features |= dict.fromkeys(text_columns(frame), StringColumnType())
    parsed = orbital.parse_pipeline(pipeline, features)
    print(orbital.export_sql("t", parsed, dialect=sys.argv[2]))
