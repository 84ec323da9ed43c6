"""The embedded runners run the text that they are given, and nothing reaches outside."""

import queue
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

import treecomp
from tests.support.agreement import assert_agrees
from tests.support.random_rules import lone_root, random_rules
from tests.support.sql import rules_for, sql_job, sql_output
from treecomp.ir.columns import Column
from treecomp.ir.conditions import Cut, Interval
from treecomp.verify.check import check_output
from treecomp.verify.probes import probes

RULES = rules_for(Column("x", "number"), Interval("x", high=Cut(0.1, True)))
FORMS = [
    {},
    {"table": "raw.t", "keep": ["id"]},
    {"table": "raw.t", "view": "raw.v"},
    {"macro": "m"},
]
embedded = pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])


def check_edited(dialect, old, new, **options):
    job = sql_job(RULES, probes(RULES), dialect, **options)
    assert old in job.text
    edited = replace(job, texts={job.output.path: job.text.replace(old, new)})
    return check_output(job.output, [edited])


@embedded
@pytest.mark.parametrize("seed", range(len(FORMS)))
def test_every_form_agrees(dialect, seed):
    assert_agrees(random_rules(seed), sql_output(dialect, **FORMS[seed]))
    assert_agrees(lone_root(), sql_output(dialect, **FORMS[seed]))


@embedded
def test_mapped_columns_and_probabilities(dialect):
    table = "db.raw.t" if dialect == "duckdb" else "main.t"
    options = {"columns": {"x": "rule_id"}, "table": table, "probabilities": True}
    assert_agrees(RULES, sql_output(dialect, **options))


@embedded
@pytest.mark.parametrize("options", FORMS)
def test_an_edit_is_what_runs(dialect, options):
    assert check_edited(dialect, "<=", "<", **options).wrong


def test_a_plainer_spelling_is_caught_in_the_column_type_that_it_fails():
    assert "float32" in check_edited("duckdb", "0.1::DOUBLE", "0.1").difference.setup
    assert (
        "TEXT" in check_edited("sqlite", "CAST(0.1 AS NUMERIC)", "0.1").difference.setup
    )


@embedded
@pytest.mark.parametrize("options", FORMS)
def test_text_that_will_not_run_is_a_fault(dialect, options):
    checked = check_edited(dialect, "THEN", "THAN", **options)
    assert not checked.ok and "will not run" in str(checked)


@embedded
def test_lost_rows_are_a_fault(dialect):
    checked = check_edited(
        dialect, "\nFROM", "\nFROM (SELECT 1 WHERE false),", table="t"
    )
    assert "gives 0 rows" in str(checked)


@pytest.mark.parametrize(
    ("dialect", "statement"),
    [("sqlite", "VACUUM INTO '{}';"), ("duckdb", "COPY (SELECT 1) TO '{}';")],
)
def test_an_edited_file_cannot_write_a_file(dialect, statement, tmp_path):
    new = f"{statement.format(tmp_path / 'out')}\n-- Generated"
    assert not check_edited(dialect, "-- Generated", new, table="t", view="v").ok
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("dialect", "untested"), [("mysql", False), ("trino", True)])
def test_other_dialects_say_that_they_were_not_run(dialect, untested):
    job = sql_job(RULES, probes(RULES), dialect)
    why = check_output(job.output, [job]).not_run
    assert "--connect" in why and ("never executed" in why) == untested


def test_the_self_check_imports_no_heavy_library():
    code = (
        "import sys; from tests.support.random_rules import random_rules;"
        "from treecomp.backends.targets import output_settings, render_files;"
        "from treecomp.verify.check import self_check; from pathlib import Path;"
        "rules = random_rules(0);"
        "output = output_settings({'path': 'a.sql', 'dialect': 'duckdb'}, Path());"
        "assert self_check(rules, [output], lambda o: render_files(rules, o))[0].rows;"
        "assert not {'pandas', 'pyarrow', 'sqlalchemy'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3]
    )


def test_a_failed_build_leaves_no_database_open(tmp_path, monkeypatch):
    opened, connect = queue.Queue(), duckdb.connect

    def noting(**settings):
        opened.put(database := connect(**settings))
        return database

    monkeypatch.setattr(duckdb, "connect", noting)
    (tmp_path / "config.yaml").write_text(
        "data: {path: absent.csv, target: y}\noutputs: [{path: t.sql, dialect: duckdb}]"
    )
    with pytest.raises(treecomp.TreecompError, match="absent.csv"):
        treecomp.build(tmp_path / "config.yaml")
    with pytest.raises(duckdb.Error, match="closed"):
        opened.get(timeout=10).execute("SELECT 1")
