"""What a runner takes and gives, and how a target's runner is found.

A runner is the function `run(job)` of the module `treecomp.verify.runners.<target>`. It
only runs code and reports what happened; it never decides what is right.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from treecomp.ir.rules import RuleSet
from treecomp.verify.inputs import Inputs
lazy from treecomp.backends.settings import OutputSettings

Field = Literal["prediction", "rule_id", "confidence", "probabilities"]


@dataclass(frozen=True)
class Job:
    rules: RuleSet
    output: OutputSettings
    texts: Mapping[Path, str]
    """The code to run, which may differ from a fresh rendering: see `text`."""
    inputs: Inputs
    """The runner applies the output's column mapping."""
    quick: bool = False
    """A build is checking itself: start no other program, and spend little time."""
    connect: str | None = None
    """The URL of the user's own server, to run SQL on."""

    @property
    def text(self) -> str:
        """The output's main file."""
        return self.texts[self.output.path]


@dataclass(frozen=True)
class Run:
    """One pass over some rows. A runner may make several, such as one a column type."""

    inputs: Inputs
    """The rows as they really ran (see `Inputs.carried`): these set the right answers."""
    answers: Mapping[Field, Sequence[Any]]
    """For each field that the output gives, one Python value a row.

    A prediction has the type of its label, and is None for an abstention. Probabilities
    are a tuple in the order of the labels. They and the confidence are None where a rule
    has none. Where the code raised an error, the answer is that exception.
    """
    setup: str = ""
    """What sets this pass apart, for messages: "float32 columns"."""


class NotRun(Exception):
    """The output cannot be run here, which is no fault of its own: "needs node"."""


class Broken(Exception):
    """The code would not load, compile or run. The message is the engine's."""


class Malformed(Broken):
    """The text is not even of its language, whatever it was meant for."""


Runner = Callable[[Job], Iterator[Run]]


def runner_for(target: str) -> Runner | None:
    """The target's runner, imported on first use, or None if it is not a program."""
    module = f"treecomp.verify.runners.{target}"
    return import_module(module).run if find_spec(module) else None
