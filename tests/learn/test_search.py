"""Every split of a grown tree is the best there is, as trying them all shows."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from tests.support.learning import learn, random_table, rows_by_node, table_of
from treecomp.learn.fit import fit
from treecomp.learn.memory.features import EXACT_UP_TO
from treecomp.learn.settings import ModelSettings


def row_sums(table):
    """For each row, what adds up over a branch; the last column counts rows."""
    ones = np.ones(len(table))
    weight = ones if table.weight is None else table.weight
    parts = [table.y == code for code in range(len(table.target.labels))]
    parts = parts or [ones, table.y, table.y**2]
    return np.column_stack([*(weight * part for part in parts), ones])


def loss(criterion, sums):
    """Weight times impurity."""
    if criterion == "squared error":
        return sums[..., 2] - sums[..., 1] ** 2 / sums[..., 0]
    weights = sums[..., :-1].clip(1e-300)
    shares = weights / weights.sum(-1, keepdims=True)
    return (weights * (1 - shares if criterion == "gini" else -np.log2(shares))).sum(-1)


def every_split(column, cells, sums, multiway):
    """Sums by splits, then by branches."""
    if column.is_ordered:
        first = (cells <= np.unique(cells)[:, None]) @ sums
        first = np.concatenate([first, first + sums[np.isnan(cells)].sum(0)])
    else:
        each = (cells == np.unique(cells)[:, None]) @ sums
        if multiway:
            return each[None] if len(each) > 1 else each[:0, None]
        first = np.array(list(itertools.product([0, 1], repeat=len(each)))) @ each
    return np.stack([first, sums.sum(0) - first], axis=1)


def best_gain(table, rows, criterion, multiway, least):
    sums, best = row_sums(table)[rows], -np.inf
    for column in table.columns:
        splits = every_split(column, table.cells[column.name][rows], sums, multiway)
        after = loss(criterion, splits[splits[..., -1].min(1) >= least]).sum(1)
        best = max(best, loss(criterion, sums.sum(0)) - after.min(initial=np.inf))
    return best


def assert_best_splits(table, algorithm, depth=None, least=1):
    rules = learn(
        table,
        algorithm=algorithm,
        prune="none",
        max_depth=depth,
        min_samples_leaf=least,
    )
    tree, rows, sums = rules.tree, rows_by_node(rules, table), row_sums(table)
    losses = [loss(tree.criterion, sums[mine].sum(0)) for mine in rows]
    assert len(rules.rules) > 3
    for node, mine, before, children, deep in zip(
        tree.nodes, rows, losses, tree.children(), tree.depths(), strict=True
    ):
        assert node.support == len(mine) >= least
        if deep == depth or np.ptp(table.y[mine]) == 0:
            assert not children
            continue
        gain = before - sum(losses[child] for child in children)
        best = best_gain(table, mine, tree.criterion, algorithm == "id3", least)
        assert (gain if children else -np.inf) == pytest.approx(best, abs=1e-7)


def numbers_of(table):
    return replace(table, columns=tuple(c for c in table.columns if c.is_ordered))


KINDS = [("id3", 2), ("id3", 3), ("id3", 9), ("id3", 0)]
KINDS += [("cart", 2), ("cart", 3), ("cart", 9), ("cart", 0)]
every_kind = pytest.mark.parametrize(("algorithm", "labels"), KINDS)
weighted_or_not = pytest.mark.parametrize("weighted", [False, True])


def exactly_searched(table, algorithm):
    """Subsets of categories are exact only for two labels, or none."""
    bounded = algorithm == "cart" and len(table.target.labels) > 2
    return numbers_of(table) if bounded else table


@every_kind
@weighted_or_not
@pytest.mark.parametrize("missing", [0, 0.25])
def test_small_tables_grown_to_the_end(algorithm, labels, weighted, missing):
    table = random_table(labels, 90, labels, weighted, missing)
    assert_best_splits(exactly_searched(table, algorithm), algorithm)


@pytest.fixture
def with_rough_bins(monkeypatch):
    monkeypatch.setattr("treecomp.learn.memory.features._FEW_ROWS", 0)


@every_kind
@weighted_or_not
@pytest.mark.usefixtures("with_rough_bins")
def test_tables_large_enough_for_bins_to_shortlist(algorithm, labels, weighted):
    table = random_table(labels + 1, 2_700, labels, weighted, missing=0.15)
    assert_best_splits(exactly_searched(table, algorithm), algorithm, depth=3)


@every_kind
@pytest.mark.usefixtures("with_rough_bins")
@pytest.mark.parametrize(("rows", "least"), [(120, 4), (2_700, 300)])
def test_cuts_that_leave_enough_rows(algorithm, labels, rows, least):
    table = numbers_of(random_table(labels + 2, rows, labels, missing=0.2))
    assert_best_splits(table, algorithm, least=least)


def many_numbers(seed, rows, labels, missing):
    """Five tables' numbers side by side, so that columns of one kind are searched together."""
    first, *others = (
        numbers_of(random_table(seed + n, rows, labels, missing=missing))
        for n in range(5)
    )
    given = {
        f"{name}{n}": np.where(np.isnan(table.cells[name]), None, table.cells[name])
        for n, table in enumerate([*others, first, first])
        for name in ("smooth", "tied", "skewed")
    }
    return table_of(first.y, **given)


with_one_total = pytest.mark.parametrize(
    ("algorithm", "labels"), [("id3", 2), ("cart", 2), ("cart", 0)]
)


@pytest.fixture(params=["in halves", "below rough bins"])
def always_lined_up(request, monkeypatch):
    monkeypatch.setattr("treecomp.learn.memory.counter._WORTH_LINEUP", 1)
    if request.param == "in halves":
        monkeypatch.setattr("treecomp.learn.memory.lineups._WORTH_HALVING", 1)
    else:
        request.getfixturevalue("with_rough_bins")


@with_one_total
@pytest.mark.usefixtures("always_lined_up")
@pytest.mark.parametrize(("missing", "least"), [(0, 1), (0.4, 1), (0.2, 30)])
def test_columns_searched_together(algorithm, labels, missing, least):
    table = many_numbers(labels, 2_100, labels, missing)
    assert_best_splits(table, algorithm, depth=5, least=least)


@with_one_total
@pytest.mark.usefixtures("always_lined_up")
@pytest.mark.parametrize("missing", [0, 0.4, 0.9])
def test_shortcuts_break_ties_as_the_full_search_does(algorithm, labels, missing):
    table = many_numbers(7, 3_000, labels, missing)
    settings = ModelSettings(
        task=table.target.task, algorithm=algorithm, prune="none", max_depth=9
    )
    # Explaining every split needs each column's own best cut.
    assert fit(table, settings, 0).rules == fit(table, settings, None).rules


@pytest.mark.parametrize("labels", [2, 0])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_sampled_rivals_come_close_to_their_best(labels, missing):
    table = many_numbers(3, 4_000, labels, missing)
    settings = ModelSettings(task=table.target.task, prune="none", max_depth=1)
    sampled, best = (
        {
            c.column: c.gain
            for c in fit(table, settings, explain).tree.nodes[0].candidates
        }
        for explain in (1, None)
    )
    assert len(sampled) == 10
    for column, gain in sampled.items():
        assert -1e-9 <= best[column] - gain <= 0.05 * max(best.values())


@pytest.mark.parametrize("rows", [5_000, 20_000])
@pytest.mark.parametrize("end", [-20, 20])
def test_a_rival_that_finds_a_rare_label_at_one_end_shows_its_gain(rows, end):
    columns = np.random.default_rng(0).normal(size=(8, rows))
    rare = columns[0].argsort()[-20:]
    columns[1, rare[1:]] += end
    y = 1 * np.isin(np.arange(rows), rare)
    table = table_of(y, **{f"x{at}": cells for at, cells in enumerate(columns)})
    root = learn(table, algorithm="cart", prune="none", max_depth=1).tree.nodes[0]
    winner, rival, *_ = root.candidates
    assert rival.column == "x1" and rival.gain > 0.9 * winner.gain


@pytest.mark.parametrize("labels", [2, 3, 0])
@pytest.mark.parametrize("rows", [40_000, EXACT_UP_TO + 1])
def test_rows_of_large_nodes_go_where_the_rules_send_them(labels, rows):
    table = numbers_of(random_table(labels, rows, labels, missing=0.2))
    rules = learn(table, algorithm="cart", prune="none", max_depth=4)
    sent = [len(rows) for rows in rows_by_node(rules, table)]
    assert sent == [node.support for node in rules.tree.nodes]


@pytest.mark.usefixtures("with_rough_bins")
def test_a_cut_that_bins_hide_beats_a_plainer_column():
    # The three rows labelled 1 share a bin of x with seven others.
    x = np.random.default_rng(0).permutation(2_550)
    rules = learn(table_of(1 * (x < 3), near=x < 5, x=x), prune="none")
    assert [rule.support for rule in rules.rules] == [3, 2_547]


@pytest.mark.parametrize("seed", range(5))
def test_subsets_for_many_labels_come_close_to_the_best(seed):
    table = random_table(seed, 400, labels=5)
    table = replace(table, columns=(table.columns[3],))
    root = learn(table, algorithm="cart", prune="none", max_depth=1).tree.nodes[0]
    best = best_gain(table, np.arange(400), "gini", False, 1)
    assert 0.95 * best <= root.gain * 400 <= best + 1e-6


def test_rare_categories_share_a_branch():
    kinds = list("aaaabbbbcdde")
    rules = learn(
        table_of(list("xxxxyyyyzzzz"), kind=kinds), prune="none", min_samples_leaf=3
    )
    assert [(r.prediction, r.support) for r in rules.rules] == [
        ("x", 4),
        ("y", 4),
        ("z", 4),
    ]
