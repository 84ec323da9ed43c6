import gc

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import treecomp

COLUMNS = {"<b>size</b>": [1.0, 2.0, 8.0, 9.0, 9.5], "y": [10, 10, 30, 30, 30]}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_rules_score_a_frame_in_row_order(frame):
    rules = treecomp.train(frame(COLUMNS), target="y")
    new = frame({"<b>size</b>": [8.5, 0.0, None]})
    assert rules.predict(new).tolist() == [30, 10, 30]
    assert rules.rule_id(new).tolist() == [2, 1, 2]
    assert rules.predict_proba(new).tolist() == [[0, 1], [1, 0], [0, 1]]


def test_rules_show_as_a_table():
    rules = treecomp.train(COLUMNS, target="y")
    assert rules.to_frame().iloc[0].tolist() == [
        1,
        "<b>size</b> is at most 5",
        10,
        2,
        1.0,
    ]
    assert "<td>&lt;b&gt;size&lt;/b&gt; is at most 5</td>" in rules._repr_html_()


def test_mistakes_in_settings_get_a_suggestion():
    with pytest.raises(treecomp.TreecompError, match='did you mean "max_depth"'):
        treecomp.train(COLUMNS, target="y", maxdepth=2)
    with pytest.raises(treecomp.TreecompError, match='did you mean "duckdb"'):
        treecomp.render(treecomp.train(COLUMNS, target="y"), "sql", dialect="duck")


@pytest.mark.parametrize("enabled", [True, False])
def test_the_collector_is_left_as_it_was_found(tmp_path, enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        with pytest.raises(treecomp.TreecompError):
            treecomp.load(tmp_path / "absent.json")
        assert gc.isenabled() == enabled
    finally:
        gc.enable()
