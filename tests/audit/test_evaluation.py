import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import treecomp
from treecomp.audit.drift import find_drift
from treecomp.audit.evaluation import is_training_data, judge
from treecomp.data.read import read_rows
from treecomp.data.settings import DataSettings


def frame(seed, rows=400, labels=3):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, rows))
    score = x + z / 2 + rng.normal(size=rows) / 2
    y = np.digitize(score, [0, 1][: labels - 1]) if labels else score
    return pd.DataFrame({"x": x, "z": z, "w": rng.uniform(1, 5, rows), "y": y})


def judged(rules, rows, weight):
    settings = DataSettings(target="y", weight=weight)
    return judge(rules, read_rows(rows, rules.inputs, rules.target, settings), "new")


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("weight", [None, "w"])
def test_classification_figures_equal_scikit_learns(labels, weight):
    rules, new = treecomp.train(frame(0, labels=labels), "y"), frame(1, labels=labels)
    found = judged(rules, new, weight)
    pair, weights = (new.y, rules.predict(new)), {"sample_weight": new.get(weight)}
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        *pair, average=None, **weights
    )
    shares = rules.predict_proba(new)
    shares = shares[:, 1] if labels == 2 else shares
    assert found.accuracy == pytest.approx(metrics.accuracy_score(*pair, **weights))
    assert [q.precision for q in found.labels] == pytest.approx(precision)
    assert [q.recall for q in found.labels] == pytest.approx(recall)
    assert found.auc == pytest.approx(
        metrics.roc_auc_score(new.y, shares, multi_class="ovr", **weights)
    )
    assert np.array_equal(found.confusion, metrics.confusion_matrix(*pair))
    assert sum(rule.support for rule in found.rules) == found.rows == len(new)


@pytest.mark.parametrize("weight", [None, "w"])
def test_regression_figures_equal_scikit_learns(weight):
    rules, new = treecomp.train(frame(0, labels=0), "y", task="regression"), frame(
        1, labels=0
    )
    found = judged(rules, new, weight)
    scorers = (
        metrics.mean_absolute_error,
        metrics.root_mean_squared_error,
        metrics.r2_score,
    )
    expected = [
        score(new.y, rules.predict(new), sample_weight=new.get(weight))
        for score in scorers
    ]
    assert [found.mae, found.rmse, found.r2] == pytest.approx(expected)


@pytest.mark.parametrize("method", [{"folds": 4}, {"holdout": 0.5}])
def test_memorised_noise_earns_nothing(method):
    noise = frame(0, labels=2).assign(y=np.random.default_rng(9).integers(2, size=400))
    rules = treecomp.train(noise, "y", prune="none", evaluation=method)
    found = rules.evaluation
    assert all(rules.confidence(rule) == 1 for rule in rules.rules)
    assert 0.38 < found.accuracy < 0.62
    assert sum(rule.support for rule in found.rules) == found.rows
    assert sum(rule.support for rule in rules.rules) == rules.provenance.rows_used
    assert rules.provenance.rows_used == (200 if "holdout" in method else 400)


def test_a_threshold_fails_the_build(cli, examples):
    config = examples / "credit/config.yaml"
    config.write_text(config.read_text().replace("accuracy: 0.9", "accuracy: 0.999"))
    (examples / "credit/build/credit.py").unlink()
    finished = cli("build", config)
    assert (
        finished.status == 1 and "config.yaml:16: held-out accuracy is" in finished.err
    )
    assert not (examples / "credit/build/credit.py").exists()


def test_training_rows_are_never_called_held_out(cli, examples):
    stored = "credit/build/credit.json"
    assert (
        "These are the training rows"
        in cli("evaluate", stored, "--data", "credit/credit.csv").out
    )
    with pytest.raises(treecomp.TreecompError, match="holds the training rows"):
        treecomp.train(
            "tennis/tennis.csv", "play", evaluation={"path": "tennis/tennis.csv"}
        )


def test_the_same_process_shows_no_drift():
    rules = treecomp.train(frame(0, 3000), "y", evaluation={})
    rows = read_rows(frame(1, 3000), rules.inputs, rules.target)
    drift = find_drift(rules, rows, judge(rules, rows, "new"))
    assert not any(rule.fires or rule.worse for rule in drift.rules)


@pytest.mark.parametrize("labelled", [True, False])
def test_drift_names_what_changed(cli, examples, labelled):
    new = pd.read_csv("credit/next-month.csv")
    new.loc[:200, "employment"] = "student"
    new.loc[500:600, "debt_ratio"] = None
    (new if labelled else new.drop(columns="approved")).to_csv("new.csv", index=False)
    arguments = "evaluate", "credit/build/credit.json", "--data", "new.csv"
    found = json.loads(cli(*arguments, "--json").out)
    rules = {rule["id"]: rule for rule in found["drift"]["rules"]}
    columns = {column["name"]: column for column in found["drift"]["columns"]}
    assert rules[-2]["fires"] == "more"
    assert any(rule["worse"] for rule in rules.values()) == labelled
    assert columns["employment"]["new_categories"] == ["student"]
    assert columns["debt_ratio"]["more_missing"]
    assert 'new categories in 201 rows, such as "student"' in cli(*arguments).out


def test_the_headline_counts_only_rows_that_got_a_prediction():
    def rows(*towns):
        return [{"town": town, "y": town == "a"} for town in towns]

    rules = treecomp.train(rows(*"ab" * 9), "y", unseen="abstain")
    rules = replace(rules, evaluation=judged(rules, rows(*"abcccc"), None))
    text = treecomp.render(rules, "markdown")
    assert "right** on the 2 of 6 held-out rows from new that got a prediction" in text


@pytest.mark.parametrize("weight", [None, "w"])
def test_weighted_rates_are_compared_only_with_weighted_ones(weight):
    def noisy(seed):
        rows = frame(seed, 3000, labels=2)
        return rows.assign(w=np.where((rows.x > 0) == rows.y, 100, 1))

    rules = treecomp.train(noisy(0), "y", weight="w", evaluation={}, max_depth=1)
    settings = DataSettings(target="y", weight=weight)
    rows = read_rows(noisy(1), rules.inputs, rules.target, settings)
    drift = find_drift(rules, rows, judge(rules, rows, "new"))
    assert drift.held_out_before == bool(weight)
    assert not any(rule.worse for rule in drift.rules)


@pytest.mark.parametrize("labels", [0, 2])
@pytest.mark.parametrize(
    "more", ["", "overrides: [{when: {z: {above: 1}}, then: 1, reason: r}]"]
)
def test_frozen_rules_know_the_table_of_their_holdout(cli, tmp_path, labels, more):
    frame(0, labels=labels).to_csv(path := tmp_path / "t.csv", index=False)
    task = "classification" if labels else "regression"
    rules = treecomp.train(path, "y", task=task, evaluation={"holdout": 0.3})
    (tmp_path / "r.json").write_text(treecomp.render(rules, "json"), encoding="utf-8")
    (tmp_path / "c.yaml").write_text(
        f"rules: r.json\nevaluation: {{path: t.csv}}\noutputs: [{{path: r.md}}]\n{more}"
    )
    assert "holds the training rows" in cli("build", tmp_path / "c.yaml").err


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_other_rows_of_a_balanced_design_are_not_the_training_rows(task):
    first = {"x": [*"ab"] * 20, "y": [0, 1] * 20}
    other = {"x": [*"ab"] * 20, "y": [0, 1, 1, 0] * 10}
    rules = treecomp.train(first, "y", task=task)
    found = [read_rows(rows, rules.inputs, rules.target) for rows in (first, other)]
    assert [is_training_data(rules, rows) for rows in found] == [True, False]


def test_evaluate_takes_the_options_for_reading_a_file(cli, examples):
    pd.read_csv("credit/next-month.csv").to_csv("new.csv", encoding="utf-16")
    arguments = "evaluate", "credit/build/credit.json", "--data", "new.csv"
    assert "--encoding" in cli(*arguments).err
    assert cli(*arguments, "--encoding", "utf-16").status == 0


def test_stored_rules_take_titles_but_no_other_target(cli, examples):
    config = examples / "c.yaml"
    text = "rules: credit/build/credit.json\ndata: {target: %s, titles: {age: Alter}}"
    config.write_text(text % "approved")
    assert "Alter" in cli("show", config).out
    config.write_text(text % "aproved")
    assert 'the stored rules predict "approved"' in cli("show", config).err
