"""What the runners for JavaScript, C and Java share: a driver program, and its protocol.

A driver reads lines of values that are separated by spaces: first the column names, then
one line a row. For each row it writes the prediction, the rule id and, for each label,
its probability; or else one error. A value is a letter for its type, then its text:

| Letter | Value                                  | Letter | Value                  |
|--------|----------------------------------------|--------|------------------------|
| n      | null                                   | b      | boolean, as 0 or 1     |
| i      | whole number                           | s      | text, as UTF-8 in hex  |
| d      | double                                 | e      | an error, likewise     |
| f, m   | float32, decimal                       | D, T   | ISO date, timestamp    |
"""

import json
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from treecomp.verify.inputs import Inputs
from treecomp.verify.runner import Broken, Field, Job, NotRun, Run

_MOST_MESSAGE_LINES = 10
_PARSERS: dict[str, Callable[[str], object]] = {
    "n": lambda text: None,
    "i": int,
    "d": float,
    "b": lambda text: text == "1",
    "s": lambda text: bytes.fromhex(text).decode(),
    "e": lambda text: RuntimeError(bytes.fromhex(text).decode()),
}


def require(job: Job, *programs: str) -> None:
    if job.quick:
        raise NotRun(f"needs {programs[0]}, so only `treecomp verify` runs it")
    for program in programs:
        if not shutil.which(program):
            raise NotRun(f"{program} is not installed")


def drive(
    job: Job, inputs: Inputs, files: Mapping[str, str], *commands: Sequence[str]
) -> Run:
    """Run the commands in a folder that holds the files. The last one is the driver."""
    with TemporaryDirectory(prefix="treecomp-") as folder:
        for name, text in files.items():
            Path(folder, name).write_bytes(text.encode())
        for command in commands[:-1]:
            _execute(command, folder, "")
        lines = _execute(commands[-1], folder, _request(job, inputs)).splitlines()
    if len(lines) != inputs.count:
        raise Broken(f"it gave {len(lines)} lines for {inputs.count} rows")
    parsed = {line: _answer(line) for line in set(lines)}
    fields: list[Field] = ["prediction", "rule_id"]
    if job.rules.target.labels:
        fields.append("probabilities")
    answers = {f: [parsed[line][at] for line in lines] for at, f in enumerate(fields)}
    return Run(inputs, answers)


def as_plain_number(value: Any) -> Any:
    """For a language with no decimal or float32: the number that the value compares as."""
    if isinstance(value, Decimal) and value.is_finite() and value == int(value):
        return int(value)
    return float(value) if isinstance(value, Decimal | np.float32) else value


def _execute(command: Sequence[str], folder: str, request: str) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        input=request,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        lines = done.stderr.strip().splitlines()[:_MOST_MESSAGE_LINES]
        raise Broken("\n".join(lines) or f"exit status {done.returncode}")
    return done.stdout


def _request(job: Job, inputs: Inputs) -> str:
    names = (job.output.columns.get(c.name, c.name) for c in inputs.columns)
    rows = inputs.carried(lambda column, value: _token(value)).tuples()
    return "".join(" ".join(line) + "\n" for line in [map(_token, names), *rows])


def _token(value: Any) -> str:
    match value:
        case None:
            return "n"
        case bool():
            return f"b{value:d}"
        case int():
            return f"i{value}"
        case str():
            return "s" + value.encode().hex()
        case datetime():
            return "T" + value.isoformat(timespec="microseconds")
        case date():
            return f"D{value}"
        case Decimal() if value.is_finite():
            return f"m{value}"
    # JSON spells NaN and Infinity as all three languages read them.
    return ("f" if isinstance(value, np.float32) else "d") + json.dumps(float(value))


def _answer(line: str) -> tuple[object, object, object]:
    try:
        first, *rest = (_PARSERS[token[0]](token[1:]) for token in line.split())
    except KeyError, ValueError:
        raise Broken(f"it printed something of its own: {line[:80]}") from None
    return (first, rest[0], tuple(rest[1:]) or None) if rest else (first, first, first)
