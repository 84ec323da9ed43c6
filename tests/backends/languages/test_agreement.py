"""Every language, on its real toolchain, against the rules."""

import pytest

from tests.support.agreement import assert_agrees
from tests.support.code import LANGUAGES, answers, first_match, output
from tests.support.random_rules import (
    TEXTS,
    big_tree,
    chain,
    lone_root,
    random_inputs,
    random_rules,
)
from treecomp.ir.columns import Column, Target
from treecomp.ir.conditions import Categories, Cut, Interval
from treecomp.ir.rules import Rule, RuleSet
from treecomp.verify.inputs import Inputs

HOSTILE = [
    *TEXTS,
    *["\\u000a", "\\", "\u2028", "\u202eabc", "__proto__", "</script>", "\r", "\x7f1"],
    *["\\é", "'\"", "/*", "??=", "# fmt: off", "@deprecated", "x" * 120, "好" * 50],
]
SEEDS = [
    *((e, seed) for e in ("py", "mjs", "h") for seed in range(25 if e == "py" else 5)),
    *(
        pytest.param(e, seed, marks=pytest.mark.heavy)
        for e in ("py", "mjs", "h", "java")
        for seed in range(100, 112 if e == "java" else 140)
    ),
]
each_language = pytest.mark.parametrize("extension", LANGUAGES)


@pytest.mark.parametrize(("extension", "seed"), SEEDS)
def test_random_rules(extension, seed):
    rules = random_rules(seed)
    inputs = random_inputs(rules, 500, seed) if seed % 3 == 2 else None
    assert_agrees(rules, output(extension), inputs)


@each_language
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_lone_root(extension, task):
    assert_agrees(lone_root(task), output(extension))


@each_language
def test_mapped_columns(extension):
    rules = random_rules(5)
    names = {column.name: f"in {n}" for n, column in enumerate(rules.columns[1:])}
    assert_agrees(rules, output(extension, columns=names))


@each_language
def test_hostile_text_stays_text_as_name_category_label_and_reason(extension):
    texts = tuple(sorted(HOSTILE))
    columns = tuple(Column(text, "category", (text,), unit=text) for text in texts)
    shares = (1 / len(texts),) * len(texts)
    overrides = (
        Rule(-n, (Categories(text, frozenset([text])),), text, shares, reason=text)
        for n, text in enumerate(texts, start=1)
    )
    listed = (*overrides, Rule(1, (), texts[0], shares))
    rules = RuleSet(Target("".join(texts), labels=texts), columns, listed)
    rows = [dict.fromkeys(texts, text) for text in texts]
    assert answers(rules, extension, rows)["prediction"] == list(texts)


@each_language
def test_columns_named_as_the_code_names_things(extension):
    names = "row float isnan date kind read number present LABELS new NULL true errno"
    columns = [Column(name, "number") for name in [*names.split(), "readNumber"]]
    tests = (Interval(c.name, high=Cut(0, True), missing=True) for c in columns)
    assert_agrees(first_match(columns, *tests), output(extension))


@each_language
def test_regression_leaves_come_back_exactly(extension):
    values = [1e12, 0.12345678901234567, 1e22, 5e-324]
    listed = [
        Rule(n, (Interval("x", high=Cut(n, True)),), value)
        for n, value in enumerate(values, start=1)
    ]
    rules = RuleSet(
        Target("y", "regression"),
        (Column("x", "number"),),
        (*listed[:-1], listed[-1]._replace(conditions=())),
    )
    rows = [{"x": x} for x in (1, 2, 3, 4)]
    assert answers(rules, extension, rows)["prediction"] == values


@each_language
def test_labels_beyond_a_double_and_an_abstention(extension):
    labels = (1, 2**60 + 1)
    listed = (
        Rule(-1, (Interval("x", missing=True, present=False),), None),
        Rule(1, (Interval("x", high=Cut(0, True)),), labels[0], (1.0, 0.0)),
        Rule(2, (), labels[1], (0.0, 1.0)),
    )
    rules = RuleSet(Target("y", labels=labels), (Column("x", "number"),), listed)
    rows = [{"x": x} for x in (None, 0, 1)]
    assert answers(rules, extension, rows)["prediction"] == [None, *labels]


@each_language
def test_sets_of_thousands_of_categories(extension):
    known = {
        "text": [f"café, {n}" for n in range(12_000)],
        "code": list(range(-600, 11_400)),
        "wide": [2**60 + n for n in range(12_000)],
    }
    columns = [Column(name, "category", tuple(sorted(v))) for name, v in known.items()]
    tests = [
        Categories(name, frozenset(values[start::step]))
        for start, step in ((0, 17), (1, 19), (0, 2))
        for name, values in known.items()
    ]
    rules = first_match(columns, *tests)
    rows = [
        dict.fromkeys(known) | {name: value}
        for name, values in known.items()
        for value in values[::131]
    ]
    assert_agrees(rules, output(extension), Inputs.of(columns, rows))


@pytest.fixture(scope="module", params=[big_tree, chain])
def large(request):
    return request.param()


@pytest.mark.heavy
@each_language
def test_5000_leaves_and_a_chain_1200_deep(extension, large):
    assert_agrees(large, output(extension))
