"""The HTML report in a real browser."""

import json
import shutil
from datetime import date
from decimal import Decimal

import numpy as np
import pytest

from tests.support.random_rules import big_tree, chain, lone_root, random_rules
from treecomp.backends.targets import render
from treecomp.ir.evaluate import decide
from treecomp.verify.inputs import UNFIT
from treecomp.verify.probes import QUICK, probes

pytestmark = pytest.mark.heavy

OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Fills in each row, and gives the ids of the table rows that light up.
TRY_ROWS = """rows => rows.map(row => {
  const form = document.querySelector("#try form");
  form.querySelectorAll("input, select").forEach((field, at) => {
    field[typeof row[at] === "number" ? "selectedIndex" : "value"] = row[at];
  });
  form.requestSubmit();
  return [...document.querySelectorAll("tr.lit")].map(lit => +lit.cells[0].textContent);
})"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a report. The test fails on any error, or any request beyond the file."""
    page, faults, path = browser.new_page(offline=True), [], tmp_path / "report.html"
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent))

    def opened(rules):
        path.write_text(render(rules, "html"), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert faults == []


def entered(column, value):
    """The text to type, or the place of the option to choose."""
    if value is None or value != value:
        return "" if column.is_ordered else 0
    if column.is_ordered:
        return str(value) if isinstance(value, str | date) else json.dumps(value)
    if value in column.missing:
        return 0
    return 1 + column.codes.get(value, column.unseen_code)


def assert_form_agrees(page, rules, most=None):
    inputs = probes(rules, QUICK).carried(
        lambda _, value: UNFIT if isinstance(value, Decimal | np.generic) else value
    )
    step = inputs.count // most + 1 if most else 1
    rows = [
        list(map(entered, inputs.columns, row, strict=True)) for row in inputs.tuples()
    ]
    picked = decide(rules, inputs.cells(), inputs.count)
    expected = [[rules.rules[index].id] for index in picked]
    assert page.evaluate(TRY_ROWS, rows[::step]) == expected[::step]


@pytest.mark.parametrize("seed", range(25))
def test_the_form_lights_the_rule_that_the_ir_picks(open_report, seed):
    rules = random_rules(seed)
    assert_form_agrees(open_report(rules), rules)


@pytest.mark.parametrize("make", [lone_root, big_tree, chain])
def test_the_smallest_and_largest_reports_work(open_report, make):
    rules = make()
    assert_form_agrees(open_report(rules), rules, most=40)


def test_hostile_text_stays_text(open_report, hostile):
    for text, rules in hostile.items():
        page = open_report(rules)
        assert_form_agrees(page, rules)
        assert page.locator("script").count() == 1
        assert page.locator("img").count() == 0
        if text.isprintable():
            assert page.title() == f"Rules for {text}"


def test_typing_shows_the_answer_and_its_path(open_report):
    page = open_report(chain(3, width=1))
    page.get_by_label("x0").fill("1")
    assert page.inner_text("#answer").startswith("Rule 2 gives b")
    assert "Rule 2 " in page.inner_text("a.box.lit")
    assert page.locator("li.lit > .box").first.inner_text() == "Every row"


@pytest.mark.parametrize("typed", ["1,5", "12 kg", "0x10", "1e"])
def test_a_doubtful_number_is_refused_and_lights_nothing(open_report, typed):
    page = open_report(chain(3, width=1))
    page.get_by_label("x0").fill("1")
    page.get_by_label("x0").fill(typed)
    assert page.inner_text("#answer").startswith("x0: write a plain number")
    assert page.locator(".lit").count() == 0


def test_search_keeps_the_rules_that_match(open_report):
    rules = big_tree(200)
    page = open_report(rules)

    def found(query):
        page.fill("#search", query)
        ids = page.locator("table.rules [id]:visible").all_inner_texts()
        return [int(text) for text in ids]

    testing = [r.id for r in rules.rules if "x9" in {c.column for c in r.conditions}]
    assert 0 < len(testing) < len(rules.rules)
    assert found("X9") == testing
    assert page.inner_text("#found") == f"{len(testing)} of {len(rules.rules)} rules"
    assert found("rule 17") == [17]
    assert found("no such words") == []
    page.locator("a.box").last.click()
    assert page.locator(":target").is_visible()
