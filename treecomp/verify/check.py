"""Run one output against the rules, and the check that every build makes of itself."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from treecomp.backends.report.wording import counted
from treecomp.backends.settings import OutputSettings
from treecomp.backends.targets import target_name
from treecomp.errors import CheckFailed
from treecomp.ir.rules import RuleSet
from treecomp.verify.compare import Difference, compare
from treecomp.verify.inputs import Inputs
from treecomp.verify.probes import QUICK, probes
from treecomp.verify.runner import Broken, Job, Malformed, NotRun, runner_for
lazy from treecomp.verify.runners.sql_embedded import duckdb_opened_ahead


@dataclass(frozen=True)
class Checked:
    """What is known of one file. A file that is no program has only `faults`."""

    path: Path
    rows: int = 0
    """How many rows it ran on; a row counts again for each column type that it ran in."""
    not_run: str | None = None
    """Why a program was not run."""
    wrong: int = 0
    difference: Difference | None = None
    """The first of the `wrong` rows."""
    faults: tuple[str, ...] = ()
    """What else is amiss: it is missing, stale, or will not load."""
    stale: bool = False
    """Whether it is missing, unreadable, or other than a fresh rendering."""

    @property
    def ok(self) -> bool:
        return not (self.wrong or self.faults)

    def __str__(self) -> str:
        """The finding, in words that follow the path. Empty if there is nothing to say."""
        lines = []
        if self.difference:
            lines.append(
                f"differs from the rules on {self.wrong:,} of {self.rows:,} rows"
            )
            lines.append(str(self.difference))
        elif self.rows:
            lines.append(f"agrees with the rules on {counted(self.rows, 'row')}")
        elif self.not_run:
            lines.append(f"not run: {self.not_run}")
        return "\n".join([*lines, *self.faults]).replace("\n", "\n  ")

    def as_json(self) -> dict[str, object]:
        return {
            "path": str(self.path),
            "ok": self.ok,
            "rows_run": self.rows,
            "not_run": self.not_run,
            "rows_wrong": self.wrong,
            "difference": self.difference and self.difference.as_json(),
            "faults": self.faults,
        }


def check_output(output: OutputSettings, jobs: Iterable[Job]) -> Checked:
    """Run the output's jobs, if it is a program, and add up the findings."""
    checked = Checked(output.path)
    target = target_name(output)
    if target == "template":
        return replace(checked, not_run="treecomp cannot run this template's language")
    if (runner := runner_for(target)) is None:
        return checked
    try:
        for job in jobs:
            for run in runner(job):
                wrong, difference = compare(job.rules, run)
                checked = replace(
                    checked,
                    rows=checked.rows + run.inputs.count,
                    wrong=checked.wrong + wrong,
                    difference=checked.difference or difference,
                )
    except NotRun as why:
        return replace(checked, not_run=str(why))
    except Broken as why:
        # A template's output may well be meant for another use.
        if output.template and not isinstance(why, Malformed):
            return replace(
                checked, not_run=f"not a drop-in for the built-in one: {why}"
            )
        return replace(checked, faults=(f"will not run: {why}",))
    return checked


def preparing_checks(outputs: Sequence[OutputSettings]) -> AbstractContextManager[None]:
    """Start on what the checks will need, while the block works in NumPy and Arrow."""
    dialects = {getattr(o, "dialect", None) for o in outputs if not o.template}
    return duckdb_opened_ahead() if "duckdb" in dialects else nullcontext()


def self_check(
    rules: RuleSet,
    outputs: Sequence[OutputSettings],
    render: Callable[[OutputSettings], Mapping[Path, str]],
) -> list[Checked]:
    """Render each output, and run on probes those that can run in this process.

    Gives one finding an output, and raises `CheckFailed` if any is wrong.
    """
    # Documents alone need no probes.
    has_programs = any(runner_for(target_name(output)) for output in outputs)
    rows = probes(rules, QUICK) if has_programs else Inputs.of((), ())

    def jobs(output: OutputSettings, texts: Mapping[Path, str]) -> Iterable[Job]:
        if output.template:
            # Running what a template wrote would let it out of its sandbox.
            raise NotRun("made by your own template, so only `treecomp verify` runs it")
        yield Job(rules, output, texts, rows, quick=True)

    def check(output: OutputSettings, texts: Mapping[Path, str]) -> Checked:
        return check_output(output, jobs(output, texts))

    # The SQL engines release the GIL, so they work while this thread does the rest.
    with ThreadPoolExecutor() as pool:
        sql, rendered = {}, {}
        for output in outputs:
            rendered[output.path] = texts = render(output)
            if target_name(output) == "sql":
                sql[output.path] = pool.submit(check, output, texts)
        rest = {
            o.path: check(o, rendered[o.path]) for o in outputs if o.path not in sql
        }
        findings = [rest.get(o.path) or sql[o.path].result() for o in outputs]
    for checked in findings:
        if not checked.ok:
            raise CheckFailed(
                f"the generated code {checked}",
                "nothing was written; this is a fault in treecomp, so please report it",
                place=str(checked.path),
            )
    return findings
