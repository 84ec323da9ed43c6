"""Columns of fractions are read straight into doubles, to the same table as from text."""

import pytest

from tests.support.tables import values_of
from treecomp.data import arrow
from treecomp.errors import TreecompError

pytestmark = pytest.mark.usefixtures("small_batches")

FRACTIONS = [f"{n * 0.37 - 200:.2f}" for n in range(4_000)]
ODD = [
    "007",
    '"007"',
    " 007",
    "00.5",
    "1.",
    "+5",
    "1e-05",
    " 2.5 ",
    "0x10",
    "1_0",
    "-0.0",
]
ODD += ["", "?", "NA", "nan", "inf", "abc", '"1,5"', '"1,234.5"', "9007199254740993"]


def table(cells, first):
    lines = ([cell, "ab"[at % 2]] for at, cell in enumerate(["x", *cells]))
    text = "".join(",".join(line[:: 1 if first else -1]) + "\n" for line in lines)
    return text.replace("a", "y", 1)


def test_most_of_a_clean_column_is_never_text(read, monkeypatch):
    read_numbers, rows = arrow.read_numbers, []

    def counting(array):
        rows.append(len(array))
        return read_numbers(array)

    monkeypatch.setattr(arrow, "read_numbers", counting)
    assert values_of(read(table(FRACTIONS, True)), "x") == list(map(float, FRACTIONS))
    assert 0 < sum(rows) < len(FRACTIONS) / 2


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("odd", ODD)
def test_an_odd_cell_far_down_is_read_as_from_text(read, monkeypatch, odd, first):
    def outcome():
        try:
            found = read(table([*FRACTIONS[:3_000], odd, *FRACTIONS[3_000:]], first))
        except TreecompError as error:
            return str(error).partition(" that ")[0]  # any other cell may be cited
        return found.columns, repr(values_of(found, "x")), found.provenance

    straight = outcome()
    monkeypatch.setattr("treecomp.data.sources.delimited._WORTH_ARROW", 10**9)
    assert straight == outcome()


def test_fractions_that_are_to_be_categories_keep_their_spelling(read):
    found = read(table(FRACTIONS, True), types={"x": "category"}, features=["x"])
    assert values_of(found, "x") == FRACTIONS
