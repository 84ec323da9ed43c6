"""A SQL file as it stands, whatever its form, as a query that gives its answers."""

from collections.abc import Mapping, Sequence
from typing import Any

lazy from jinja2 import StrictUndefined, TemplateError
lazy from jinja2.sandbox import SandboxedEnvironment

from treecomp.backends.renaming import rename_columns
from treecomp.backends.sql.dialects import DIALECTS
from treecomp.backends.sql.names import identity, quoted, quoted_path
from treecomp.backends.sql.render import create_view, macro_name
from treecomp.backends.sql.results import results
from treecomp.backends.sql.settings import SqlSettings
from treecomp.verify.runner import Broken, Field, Job


class Script:
    def __init__(self, job: Job) -> None:
        assert isinstance(job.output, SqlSettings)
        self.output = job.output
        self.dialect = DIALECTS[job.output.dialect]
        self.rules = job.rules
        self.text = job.text
        self.results = results(
            rename_columns(job.rules, job.output.columns), job.output
        )
        self.path = "probes" if job.output.table is None else job.output.table
        self.table = quoted_path(self.path, self.dialect)
        self.names = [
            job.output.columns.get(c.name, c.name) for c in job.inputs.columns
        ]
        """The input columns, as the table has them."""
        self.inputs = [quoted(name, self.dialect) for name in self.names]
        taken = {identity(name, self.dialect) for name in self.names}
        self.others = [
            quoted(name, self.dialect)
            for name in dict.fromkeys(job.output.keep or ["treecomp_row"])
            if identity(name, self.dialect) not in taken
        ]
        """The columns that a table needs beside the inputs; it cannot have none."""

    @property
    def fields(self) -> str:
        """The answers' columns, as a SELECT lists them."""
        return ", ".join(result.name for result in self.results)

    def select(self) -> str:
        """A SELECT from `table` that has `fields`, with no semicolon. It creates nothing."""
        text = self.text
        if self.output.form == "view":
            _, found, text = text.partition(head := create_view(self.output))
            if not found:
                raise Broken(f"it lacks {head.splitlines()[-1]}")
        if self.output.form in ("select", "view"):
            return text.rstrip().removesuffix(";")
        expressions = self._macros() if self.output.macro else [text]
        listed = ",\n".join(
            f"{expression}\nAS {result.name}"
            for expression, result in zip(expressions, self.results, strict=True)
        )
        return f"SELECT {listed}\nFROM {self.table}"

    def answers(self, rows: Sequence[Sequence[Any]]) -> Mapping[Field, Sequence[Any]]:
        """The answers in rows that start with `fields`."""
        answers: dict[Field, Sequence[Any]] = {}
        shares = []
        for place, result in enumerate(self.results):
            values = [row[place] for row in rows]
            if result.field == "probabilities":
                shares.append(values)
            else:
                answers[result.field] = values
        if shares:
            nothing = (None,) * len(shares)
            answers["probabilities"] = [
                None if row == nothing else row for row in zip(*shares, strict=True)
            ]
        if any(isinstance(label, bool) for label in self.rules.target.labels):
            truth = {0: False, 1: True}  # as engines without booleans give them
            answers["prediction"] = [truth.get(v, v) for v in answers["prediction"]]
        return answers

    def _macros(self) -> list[str]:
        jinja = SandboxedEnvironment(undefined=StrictUndefined)
        calls = [f"{{{{ {macro_name(self.output, r)}() }}}}" for r in self.results]
        try:
            macros = vars(jinja.from_string(self.text).module)
            return [jinja.from_string(call).render(macros) for call in calls]
        except TemplateError as error:
            raise Broken(str(error)) from None
