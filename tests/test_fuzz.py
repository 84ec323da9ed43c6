"""Damaged input works or gets a clear error. Set FUZZ_SEEDS for a longer run."""

import copy
import json
import os
import random
from collections import Counter
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
import yaml

import treecomp
from tests.support.tables import delimited, loans, one_column
from treecomp.data.read import read_rows, read_table
from treecomp.data.settings import DataSettings

pytestmark = pytest.mark.parametrize("seed", range(int(os.getenv("FUZZ_SEEDS", "1"))))

ODD_VALUES = [
    *[None, True, 0, -1, 2, 0.5, 1e308, 10**400, "", " ", "\0", "y", "city", "income"],
    *["nan", "2024-01-01", "2024-01-01T10:00:00", "number", "category", "date", "*"],
    *[[], {}, [[]], [None], ["Oslo"], [1, "a"], {"a": 1}, {"city": "number"}],
]
TEXT_CELLS = [
    *[
        "",
        " ",
        "?",
        "NA",
        "nan",
        "-",
        "x",
        "X ",
        "true",
        "FALSE",
        "0",
        "1",
        "-0",
        "007",
    ],
    *["1.5", "1,5", "1,234", "1.234", "1.234,5", "1e999", "inf", "9" * 20, "9" * 400],
    *["²", "٣", "１２", "5%", "$5", "5 kg", "(5)", "<5", "\0", '"', "a\nb", "45292"],
    *["2024-02-29", "2023-02-29", "0001-01-01T00:00+14:00", "9999-12-31 23:59:59"],
    *["1/2/2024", "13/2/24", "2/13/2024 25:00", "1 Jan 2024", "01.02.24"],
]
FRAME_CELLS = [
    *[None, True, 0, 1, 1.5, 2**53 + 1, 10**400, np.nan, np.inf, np.float32(0.1)],
    *[
        Decimal("0.1"),
        Decimal("NaN"),
        date.min,
        datetime.max,
        np.datetime64("NaT", "s"),
    ],
    *[b"x", [1], "\ud800"],
]


@contextmanager
def tallied(tally):
    try:
        yield
    except treecomp.TreecompError as error:
        assert error.cause and len(str(error)) < 2_000
        tally["refused"] += 1
    else:
        tally["worked"] += 1


def places(value):
    keys = range(len(value)) if isinstance(value, list) else value
    for key in keys if isinstance(value, list | dict) else ():
        yield value, key
        yield from places(value[key])


def damaged(document, rng):
    """A copy with one value removed, made odd, or taken from elsewhere in it."""
    document = copy.deepcopy(document)
    (holder, key), (other, other_key) = rng.sample(list(places(document)), 2)
    if rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(rng.choice([*ODD_VALUES, *[other[other_key]] * 9]))
    return document


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_bytes(delimited(loans()).encode())
    return tmp_path / "t.csv"


def test_the_config(seed, table, monkeypatch):
    rng, tally, path = random.Random(seed), Counter(), table.with_name("c.yaml")
    monkeypatch.chdir(table.parent)
    data = {
        "path": "t.csv",
        "target": "y",
        "ignore": ["rate"],
        "missing": ["-1"],
        "types": {"zip": "exact"},
        "titles": {"age": "Age"},
        "encoding": "utf-8",
        "separator": ",",
        "footer_rows": 0,
        "weight": "income",
        "decimal": "point",
    }
    config = {
        "data": data,
        "model": {"algorithm": "cart", "max_depth": 2, "min_samples_leaf": 2},
        "overrides": [
            {"when": {"age": {"above": 70}}, "then": "no", "reason": "Policy"}
        ],
        "outputs": [{"path": "out/r.json"}],
    }
    path.write_text(yaml.safe_dump(config))
    treecomp.build(path)
    for _ in range(100):
        path.write_text(yaml.safe_dump(damaged(config, rng)))
        with tallied(tally):
            treecomp.build(path)
    assert tally["worked"] and tally["refused"]


def test_the_rules_file(seed, table):
    rng, tally, path = random.Random(seed), Counter(), table.with_name("r.json")
    rules = treecomp.train(
        table, target="y", ignore=["income"], max_rules=6, prune="none"
    )
    document = json.loads(treecomp.render(rules, "json"))
    del document["fingerprint"]  # With it, any edit would only set the tree aside.
    for _ in range(200):
        text = json.dumps(damaged(document, rng))
        path.write_text(
            text[: rng.randrange(len(text))] if rng.random() < 0.05 else text
        )
        with tallied(tally):
            loaded = treecomp.load(path)
            assert len(loaded.predict(table)) == 40
            treecomp.render(loaded, rng.choice(["python", "markdown", "json"]))
    assert tally["worked"] and tally["refused"]


@pytest.mark.parametrize("in_file", [True, False])
def test_column_typing(seed, in_file, tmp_path):
    """What is read for training is read the same again for scoring."""
    rng, tally, path = random.Random(seed), Counter(), tmp_path / "t.csv"
    for _ in range(300):
        pool = TEXT_CELLS if in_file else TEXT_CELLS[::3] + FRAME_CELLS
        values = rng.choices(rng.sample(pool, rng.randint(1, 3)), k=6)
        values += rng.choice([[], [], [f"{n}" if in_file else n for n in range(3, 99)]])
        stated = rng.choice(
            [*[None] * 4, "number", "category", "exact", "boolean", "date"]
        )
        target = rng.choice("yyx")
        settings = DataSettings(
            path=path,
            target=target,
            features=["k" if target == "x" else "x"],
            types={"x": stated} if stated else {},
        )
        frame = None
        if in_file:
            path.write_bytes(one_column(values).encode())
        else:
            frame = {"x": values, **dict.fromkeys("ky", ["a"] * len(values))}
        task = (
            rng.choice(["classification", "regression"])
            if target == "x"
            else "classification"
        )
        trained = None
        with tallied(tally):
            trained = read_table(settings, task, frame)
        if trained and target == "y":
            rows = read_rows(frame or path, trained.columns)
            assert repr(rows.cells["x"].tolist()) == repr(trained.cells["x"].tolist())
    assert tally["worked"] and tally["refused"]


def test_the_fast_route_reads_what_the_slow_one_does(seed, tmp_path, monkeypatch):
    rng, path, refused = random.Random(seed), tmp_path / "t.csv", 0
    forms = ["{}", "{}.5", "{},5", "1.{}", "1,{}", "-{}", " {} ", "0{}", "2{}-01-13"]
    settings = DataSettings(path=path, target="y", features=["x"])

    def outcome(worth_arrow):
        monkeypatch.setattr("treecomp.data.sources.delimited._WORTH_ARROW", worth_arrow)
        try:
            table = read_table(settings, "classification")
        except treecomp.TreecompError:
            return None
        return table.columns, [x if x == x else None for x in table.cells["x"].tolist()]

    for _ in range(100):
        values = list(map(rng.choice(forms).format, range(100, 200)))
        for odd in rng.sample(TEXT_CELLS, rng.randint(0, 2)):
            values.insert(rng.randrange(100), odd)
        path.write_bytes(one_column(values, delimiter=rng.choice(",;")).encode())
        slow = outcome(2**30)
        assert outcome(1) == slow, set(values) & set(TEXT_CELLS)
        refused += slow is None
    assert 0 < refused < 100
