"""Text in a frame gives the same table however the frame holds it."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.support.tables import values_of
from treecomp.errors import TreecompError

TEXTS = {
    "words": ["red", "green", "blue"] * 100,
    "digits": [str(1_000 + n % 150) for n in range(300)],
    "codes": [f"{n % 150:04}" for n in range(300)],
    "fractions": [f"{n * 0.37:.2f}" for n in range(300)],
}
ODD = [
    "?",
    None,
    np.nan,
    np.float32("nan"),
    pd.NA,
    pd.NaT,
    Decimal("NaN"),
    np.str_("7"),
]
ODD += [b"red", 3, 2**70, 2.5, True, date(2024, 1, 5), ["red"], "\ud800", "a\0b"]


@pytest.mark.parametrize("kind", TEXTS)
def test_whatever_stands_among_the_text(read, kind):
    def outcome(frame):
        try:
            table = read(frame, features=["x"])
        except TreecompError as error:
            return str(error)
        return table.columns, repr(values_of(table, "x"))

    for odd in [TEXTS[kind][0], *ODD]:
        columns = {"x": [*TEXTS[kind], odd], "y": [0, 1] * 150 + [0]}
        assert outcome(pd.DataFrame(columns, dtype=object)) == outcome(columns), odd


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pa.table])
@pytest.mark.parametrize("rows", [1_000, 6_000])
def test_codes_of_digits_are_categories_and_amounts_are_not(read, frame, rows):
    columns = {
        "zip": [str(10_000 + n * 7 % 300) for n in range(rows - 1)] + [None],
        "amount": [str(n * 37) for n in range(rows)],
        "change": [str(n % 300 - 150) for n in range(rows)],
        "y": [0, 1] * (rows // 2),
    }
    table = read(frame(columns), features=["zip", "amount", "change"])
    assert [c.kind for c in table.columns] == ["category", "number", "number"]
    assert values_of(table, "zip") == columns["zip"]
