"""Tables just too large to be searched in full, and what must agree when they are streamed."""

import numpy as np
import pyarrow as pa

ROWS = 110_000
TINY = "1MB"
"""A memory limit that no table of `ROWS` rows fits."""


def loans(rows=ROWS, seed=0):
    """Every kind of column, with gaps, ties and a noisy target."""
    random = np.random.RandomState(seed)
    income = random.lognormal(10, 1, rows)
    debt = np.where(random.rand(rows) < 0.4, 0, random.exponential(5_000, rows))
    age, owner = random.randint(18, 90, rows), random.rand(rows) < 0.3
    region = random.choice(["north", "south", "east", "west", "abroad"], rows)
    opened = np.datetime64("2015-01-01") + random.randint(0, 3_000, rows).astype(
        "m8[D]"
    )
    unknown = random.rand(rows) < 0.05
    score = np.where(unknown, -1, np.log(income) - 10) - debt / 8_000 + (age > 40)
    score += (region == "south") + owner * (opened < np.datetime64("2019-06-01"))
    score += random.normal(0, 0.5, rows)
    return pa.table(
        {
            "income": pa.array(income, mask=unknown),
            "debt": debt,
            "age": age,
            "region": pa.array(region, mask=random.rand(rows) < 0.02),
            "owner": owner,
            "opened": opened,
            "exposure": random.uniform(0.5, 3, rows),
            "score": score,
            "grade": np.array(["bad", "fair", "good"])[np.digitize(score, [0, 1])],
        }
    )


GRADE = {"target": "grade", "ignore": ["score", "exposure"]}
SCORE = {"target": "score", "ignore": ["grade", "exposure"], "task": "regression"}


def assert_same(found, expected):
    assert len(expected.rules) > 3
    assert found.columns == expected.columns
    assert found.rules == expected.rules
    assert found.provenance.data_fingerprint == expected.provenance.data_fingerprint


def accuracy(rules, table):
    return (rules.predict(table) == table["grade"].to_numpy()).mean()


def rmse(rules, table):
    return np.sqrt(((rules.predict(table) - table["score"].to_numpy()) ** 2).mean())
