"""Python, laid out as black would lay it out."""

import keyword
import textwrap
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

lazy import black

from treecomp.backends.escaping import Escaped, string
from treecomp.backends.languages.base import (
    Language,
    NamedSet,
    form,
    label_type,
    wide_columns,
)
from treecomp.backends.languages.prose import explanations
from treecomp.backends.lowering import Compare, OneOf
from treecomp.backends.settings import OutputSettings
from treecomp.backends.templating import Job
from treecomp.ir.columns import Column
from treecomp.ir.rules import RuleSet
from treecomp.ir.values import Label, Value

_LINE_LENGTH = 88
_CLASSES = {"text": "str", "boolean": "bool", "date": "date"}
_NAMES_USED = "bool date datetime float int isnan row str"


def render(job: Job[OutputSettings]) -> str:
    rules, python = job.rules, Python(job.rules)
    return job.fill(
        "python/module.py.j2",
        predict=python.function(python.prediction),
        rule_id=python.function(lambda rule: str(rule.id)),
        **python.context(),
        label_type=Escaped(label_type(rules).__name__),
        probabilities=python.probabilities(),
        explanations={
            rule_id: list(map(literal, phrases))
            for rule_id, phrases in explanations(rules).items()
        },
        helpers=python.helpers,
        listed=_listed,
        in_docstring=_in_docstring,
    )


def literal(value: Value | None) -> Escaped:
    if isinstance(value, str):
        quote = "'" if value.count('"') > value.count("'") else '"'
        return string(value, lambda char: ascii(char)[1:-1], quote)
    if isinstance(value, date):
        return Escaped(repr(value).removeprefix("datetime."))
    return Escaped(repr(value).replace("e+", "e"))


class Python(Language):
    both, either, comment_form = " and ", " or ", "# {}"
    reserved = frozenset([*keyword.kwlist, *_NAMES_USED.split()])

    def __init__(self, rules: RuleSet) -> None:
        super().__init__(rules)
        self.helpers: set[str] = set()
        # Python is slow to compare an int with a float. Training gives a column of whole
        # numbers whole thresholds; an imported tree, which records no range, does not.
        self._maybe_whole = {
            c.name for c in rules.inputs if c.kind == "number" and c.low is None
        } - wide_columns(rules)

    def literal(self, value: Value) -> Escaped:
        return literal(value)

    def label(self, value: Label | None) -> Escaped:
        return literal(value)

    def read(self, column: Column) -> list[str]:
        """A call costs as much as several tests, so the plain classes are spared it."""
        name, key = self.variables[column.name], literal(column.name)
        held_as = form(column)
        if held_as == "timestamp":  # even a datetime may carry a time zone
            return [f"{name} = _timestamp(row[{key}], {key})"]
        if held_as != "number":
            check = [f"if {name}.__class__ is not {_CLASSES[held_as]}:"]
        elif column.name in self._maybe_whole:
            self.helpers.add("as_float")
            check = [
                f"if {name}.__class__ is int:",
                f"    {name} += 0.0",
                f"elif {name}.__class__ is not float:",
            ]
        else:
            whole = column.whole or column.kind == "category"
            classes = "_INT_OR_FLOAT" if whole else "_FLOAT_OR_INT"
            self.helpers.add(classes)
            check = [f"if {name}.__class__ not in {classes}:"]
        return [
            f"{name} = row[{key}]",
            *check,
            f"    {name} = _{held_as}({name}, {key})",
        ]

    def is_null(self, column: Column, negated: bool) -> str:
        name = self.variables[column.name]
        if not self.null_is_nan(column):
            return f"{name} is {'not ' * negated}None"
        self.helpers.add("isnan")
        return f"{'not ' * negated}isnan({name})"

    def equals(self, column: Column, value: Value, negated: bool) -> str:
        signs = ("is", "is not") if isinstance(value, bool) else ("==", "!=")
        return f"{self.variables[column.name]} {signs[negated]} {literal(value)}"

    def few_of(self, test: OneOf) -> str:
        name, items = self.variables[test.column.name], map(literal, test.values)
        return f"{name} {'not ' * test.negated}in {{{', '.join(items)}}}"

    def member(self, among: NamedSet, negated: bool) -> str:
        return f"{self.variables[among.column.name]} {'not ' * negated}in _{among.name}"

    def order(self, test: Compare) -> str:
        return (
            f"{self.variables[test.column.name]} {test.operator} {literal(test.value)}"
        )

    def open_if(self, pieces: list[str], depth: int) -> list[str]:
        return [f"if {self.both.join(pieces)}:"]

    def close_if(self) -> list[str]:
        return []

    def give(self, answer: str) -> list[str]:
        return [f"return {answer}"]

    def lay_out(self, line: str, depth: int) -> str:
        line = super().lay_out(line, depth)
        return line if _fits(line) or line.lstrip()[0] == "#" else _wrapped(line)


def _fits(line: str) -> bool:
    """Whether the line is surely short enough, though a character may take two columns."""
    return 2 * len(line) - len(line.encode("ascii", "ignore")) <= _LINE_LENGTH


@lru_cache(maxsize=4096)
def _wrapped(line: str) -> str:
    statement = line.lstrip()
    margin = len(line) - len(statement)
    body = "\n    pass" if statement.endswith(":") else ""
    text = black.format_str(
        statement + body, mode=black.Mode(line_length=_LINE_LENGTH - margin)
    )
    return textwrap.indent(text.rstrip().removesuffix(body), " " * margin)


def _listed(opening: str, items: Sequence[str], closing: str) -> Escaped:
    """Items in brackets: on one line, or one to a line with the comma that keeps them so."""
    line = opening + ", ".join(items) + closing
    if _fits(line):
        return Escaped(line)
    margin = " " * (len(opening) - len(opening.lstrip()))
    rows = "".join(f"{margin}    {item},\n" for item in items)
    return Escaped(f"{opening}\n{rows}{margin}{closing}")


def _in_docstring(text: Escaped) -> Escaped:
    """For a docstring that is raw if it holds a backslash."""
    return Escaped(text.replace('"""', '\\"\\"\\"'))
