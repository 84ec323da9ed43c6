"""What the document says about each kind of rule set."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest
from scipy.stats import binomtest

from tests.support.documents import Page, Reader, values
from tests.support.random_rules import big_tree, chain, lone_root, random_rules
from treecomp.backends.report.rule_table import wilson_interval
from treecomp.backends.report.wording import percent
from treecomp.backends.targets import render
from treecomp.ir.columns import Column, Target
from treecomp.ir.conditions import Categories, Cut, Interval
from treecomp.ir.fingerprint import MARK, fingerprint
from treecomp.ir.provenance import Provenance
from treecomp.ir.quality import Evaluation, LabelQuality, RuleQuality
from treecomp.ir.rules import Rule, RuleSet

TARGETS = ["markdown", "html", "dot"]
AGE = Column("age", "number", missing=(-1,), low=16, high=90, whole=True)
YOUNG = Interval("age", high=Cut(30, after=True), missing=True)
OLD = Interval("age", low=Cut(30, after=True))
LOANS = RuleSet(
    Target("approved", labels=("no", "yes")),
    (AGE,),
    (
        Rule(1, (YOUNG,), "no", (0.9, 0.1), 100, (90, 10)),
        Rule(2, (OLD,), "yes", (0.2, 0.8), 5, (1, 4)),
    ),
)
HELD_OUT = Evaluation(
    "holdout",
    50,
    accuracy=0.8,
    baseline=0.7,
    auc=0.75,
    labels=(LabelQuality("no", 35, 0.825, 33 / 35), LabelQuality("yes", 15, 0.7, 0.4)),
    confusion=((33, 2), (8, 7)),
    rules=(RuleQuality(1, 41, 33 / 41), RuleQuality(2, 9, 7 / 9)),
)


def with_rules(*rules):
    return replace(LOANS, rules=rules)


@pytest.mark.parametrize("target", TARGETS)
def test_the_mark_and_the_fingerprint_are_near_the_top(target):
    top = "".join(render(LOANS, target, columns={"age": "years"}).splitlines()[:10])
    assert MARK in top and fingerprint(LOANS) in top


def test_it_opens_with_what_is_predicted_from_what_and_how_well():
    summary = Page(replace(LOANS, evaluation=HELD_OUT)).text.partition("Check before")[
        0
    ]
    assert "2 rules predict approved (no or yes) from 1 input: age." in summary
    assert "80.0% right on 50 held-out rows, against 70.0%" in summary
    assert "89.5% right on 105 training rows" in summary


def test_without_an_evaluation_it_says_that_quality_is_unknown():
    page = Page(LOANS)
    assert "Not tested on held-out rows" in page.text
    assert not page.rows("Held-out rows")


def test_rules_that_do_not_beat_the_baseline_say_so():
    warning = "No better than the baseline"
    assert warning not in Page(replace(LOANS, evaluation=HELD_OUT)).text
    poor = replace(HELD_OUT, accuracy=0.7)
    assert warning in Page(replace(LOANS, evaluation=poor)).text


def test_a_rule_has_its_training_and_held_out_figures():
    common, thin = Page(replace(LOANS, evaluation=HELD_OUT)).rows("Rule")
    assert common == {
        "Rule": "1",
        "If": "age is at most 30",
        "Then approved is": "no",
        "Training rows": "100",
        "Training confidence": "90.0%\n82–95%",
        "Held-out rows": "41",
        "Held-out accuracy": "80.5%",
    }
    assert thin["Training rows"] == "5\nthin"


@pytest.mark.parametrize(
    ("rows", "accuracy", "flagged"),
    [(40, 0.5, True), (2, 0.5, False), (9000, 0.88, False)],
)
def test_a_rule_that_clearly_falls_short_when_held_out_is_marked(
    rows, accuracy, flagged
):
    evaluation = replace(HELD_OUT, rules=(RuleQuality(1, rows, accuracy),))
    page = Page(replace(LOANS, evaluation=evaluation))
    assert ("weaker" in page.rows("Rule")[0]["Held-out accuracy"]) == flagged
    assert ("Weaker than they look" in page.text) == flagged


def test_the_confusion_matrix_has_true_outcomes_down_the_side():
    matrix = Page(replace(LOANS, evaluation=HELD_OUT)).rows("True outcome")
    assert matrix[1] == {
        "True outcome": "yes",
        "Predicted no": "8",
        "Predicted yes": "7",
    }


@pytest.mark.parametrize(("hits", "rows"), [(0, 1), (1, 1), (4, 5), (333, 1000)])
def test_the_interval_is_wilsons(hits, rows):
    expected = binomtest(hits, rows).proportion_ci(method="wilson")
    assert wilson_interval(hits / rows, rows) == pytest.approx(expected)


def test_rounding_never_claims_certainty():
    assert list(map(percent, [0, 1e-9, 0.99999, 1])) == [
        "0%",
        "<0.1%",
        ">99.9%",
        "100%",
    ]


def test_an_input_has_its_display_name_unit_range_and_spellings():
    age = replace(AGE, title="Age of applicant", unit="years")
    page = Page(replace(LOANS, columns=(age, Column("income", "number"))))
    assert page.rows("Type") == [
        {
            "Input": "Age of applicant\n(age)",
            "Type": "whole number",
            "In training": "16 to 90 years",
            "If missing": "Treated as at most 30 years",
        }
    ]
    assert page.rows("Rule")[1]["If"] == "Age of applicant is above 30 years"
    assert [*page.rows("Read as")[0].values()] == ["Age of applicant", "-1", "missing"]
    assert "Not used by any rule: income." in page.text


def test_a_label_that_is_not_the_likeliest_is_pointed_out():
    rules = with_rules(LOANS.rules[0]._replace(prediction="yes"), LOANS.rules[1])
    weighted = Provenance(settings=(("class_weight", "balanced"),))
    page = Page(replace(rules, provenance=weighted))
    outcomes = [row["Then approved is"] for row in page.rows("Rule")]
    assert outcomes == ["yes\nno is likelier (90.0%)", "yes"]
    assert "class_weight makes" in page.text
    assert "class_weight" not in Page(rules).text


def test_a_confidence_that_is_not_the_share_of_rows_is_explained():
    weighted = with_rules(LOANS.rules[0]._replace(counts=(60, 40)), LOANS.rules[1])
    assert "weighted share" in Page(weighted).text
    assert "weighted share" not in Page(LOANS).text


def test_a_list_makes_its_order_plain():
    listed = with_rules(LOANS.rules[0], LOANS.rules[1]._replace(conditions=()))
    assert "Order matters." in Page(listed).text
    assert Page(listed).rows("Rule")[1]["If"] == "no rule above applies"
    assert "2. Otherwise" in render(listed, "dot")
    assert "Order matters." not in Page(LOANS).text


def test_overrides_and_abstentions_are_marked_with_their_reasons():
    minor = Interval("age", high=Cut(18, after=False))
    child = Interval("age", high=Cut(10, after=False))
    rules = with_rules(
        Rule(-1, (minor,), "no", (1.0, 0.0), 40, (30, 10), reason="Minors"),
        Rule(-2, (child,), None, reason="Ask a parent"),
        *LOANS.rules,
    )
    override, abstention, *_ = Page(rules).rows("Rule")
    assert override["If"] == "age is below 18\nOverride: Minors"
    assert override["Training confidence"].startswith("75.0%")
    assert "Abstention: Ask a parent\nNever applies" in abstention["If"]
    assert abstention["Then approved is"] == "no prediction"
    assert all("Minors" in render(rules, target) for target in TARGETS)


def test_rules_with_no_counts_claim_no_figures():
    bare = with_rules(Rule(1, (YOUNG,), "no"), Rule(2, (OLD,), "yes"))
    page = Page(bare)
    assert list(page.rows("Rule")[0]) == ["Rule", "If", "Then approved is"]
    assert "%" not in page.text.partition("flowchart")[0] and "thin" not in page.text


def test_a_regression_gives_its_numbers_exactly():
    leaves = Rule(1, (YOUNG,), 1e12), Rule(2, (OLD,), 0.12345678901234567)
    page = Page(RuleSet(Target("price", "regression"), (AGE,), leaves))
    assert [row["Then price is"] for row in page.rows("Rule")] == [
        "1,000,000,000,000",
        "about 0.1235\nexactly 0.12345678901234566",
    ]


def test_sixty_categories_are_listed_by_name():
    names = tuple(f"town {n:02}" for n in range(60))
    some = frozenset(names[::2])
    leaves = (
        Rule(1, (Categories("town", some),), "no"),
        Rule(2, (Categories("town", some, others=True, missing=True),), "yes"),
    )
    page = Page(RuleSet(LOANS.target, (Column("town", "category", names),), leaves))
    assert values(page.rows("Type")[0]["In training"]) == list(names)
    assert set(values(page.rows("Rule")[0]["If"])) == some


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_tree_that_is_only_a_root(task):
    for target in ("markdown", "html"):
        page = Page(lone_root(task), target)
        assert [row["If"] for row in page.rows("Rule")] == ["always"]
        assert "The rules need no input." in page.text
    assert "Rule 1" in render(lone_root(task), "dot")


def test_many_rules_come_in_parts_under_a_diagram_of_the_main_branches():
    rules = big_tree(500)
    page = Page(rules)
    assert list(Reader(page).rules) == [rule.id for rule in rules.rules]
    assert 10 < len([table for table in page.tables if "Rule" in table[0]]) < 30
    assert "The largest rules decide" in page.text
    assert 10 < page.source.count("--> ") < 50


@pytest.mark.heavy
@pytest.mark.parametrize("make", [big_tree, chain])
@pytest.mark.parametrize("target", TARGETS)
def test_the_largest_and_deepest_trees_have_every_rule(make, target):
    rules = make()
    marks = {"markdown": "\n| {} | x", "html": 'id="rule-{}"', "dot": r"Rule {}\n"}
    text = render(rules, target)
    assert all(marks[target].format(rule.id) in text for rule in rules.rules[::50])


def test_the_bytes_do_not_depend_on_the_hash_seed():
    script = (
        "from tests.support.random_rules import random_rules\n"
        "from treecomp.backends.targets import render\n"
        f"print(ascii([render(random_rules(n), t) for n in range(8) for t in {TARGETS}]))"
    )
    here = [render(random_rules(n), target) for n in range(8) for target in TARGETS]
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    there = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert there.decode().strip() == ascii(here)
