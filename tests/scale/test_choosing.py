"""What is said before Spark is started."""

import sys

import pytest

import treecomp


def test_spark_is_not_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(treecomp.TreecompError, match=r"\.\[spark\]"):
        treecomp.train(None, "y", spark={"table": "loans"})


def test_spark_does_not_pass_over_how_a_file_is_written():
    spark = {"path": "loans.csv", "format": "csv"}
    with pytest.raises(treecomp.TreecompError, match="encoding does not apply"):
        treecomp.train(None, "y", spark=spark, encoding="gbk")
