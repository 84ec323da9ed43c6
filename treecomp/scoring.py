"""Streaming a file through stored rules."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from treecomp.backends.sql.results import free_name
from treecomp.data.bad_value_place import locating
from treecomp.data.raw import Raw
from treecomp.data.rows import RowReader, report_unseen
from treecomp.data.settings import ReadSettings, read_settings
from treecomp.data.sinks.csv_text import write_csv
from treecomp.data.sources.base import Batch, Source, at_least_one
from treecomp.data.sources.opening import data_files, open_source
from treecomp.errors import TreecompError, quote
from treecomp.feedback import Silence, listening, note, progress
from treecomp.ir.evaluate import decide
from treecomp.ir.file import load
from treecomp.ir.rules import RuleSet
from treecomp.writing import refuse_inputs, staged
lazy from treecomp.data.sinks.parquet import write_parquet


def score_file(
    rules_path: Path, data: Path, options: Mapping[str, Any], output: Path | IO[bytes]
) -> None:
    """Write every row of `data`, in order, with its prediction and rule."""
    settings = read_settings(options)
    rules = load(rules_path)
    source = open_source(data, settings, [column.name for column in rules.columns])
    batches = _scored(rules, source, RowReader(source, rules.inputs, settings))
    if not isinstance(output, Path):
        write_csv(batches, output)
        return
    suffix = output.suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise TreecompError(
            f"cannot write {output.name}", "end its name in .csv or .parquet"
        )
    refuse_inputs([output], [rules_path, *data_files(data)])
    _refuse_foreign(output)
    with staged([output]) as drafts, drafts[output].open("wb") as file:
        if suffix == ".csv":
            write_csv(batches, file)
        else:
            write_parquet(batches, source, file)


def _refuse_foreign(output: Path) -> None:
    """Only an empty file, or one that ends in the columns added here, may be replaced."""
    if not output.exists() or output.is_file() and not output.stat().st_size:
        return
    with suppress(TreecompError), listening(Silence()):
        names = open_source(output, ReadSettings(separator=","), ["rule_id"]).names
        if re.fullmatch(r"prediction(_\d+)?,rule_id(_\d+)?", ",".join(names[-2:])):
            return
    raise TreecompError(
        "`treecomp predict` did not write this file, and will not overwrite it",
        "move it away, or give the output another path",
        place=str(output),
    )


def _scored(rules: RuleSet, source: Source, reader: RowReader) -> Iterator[Batch]:
    answers: dict[str, list[Any]] = {
        _free_name("prediction", source): [rule.prediction for rule in rules.rules],
        _free_name("rule_id", source): [rule.id for rule in rules.rules],
    }
    with locating(source), progress(f"scoring {source.name}") as advance:
        for batch in at_least_one(source, source.names):
            decided = decide(rules, reader.encode(reader.reduce(batch)), batch.count)
            added = {name: Raw(values, decided) for name, values in answers.items()}
            yield Batch(batch.count, {**batch.columns, **added})
            advance(batch.count)
    report_unseen(reader.unseen)


def _free_name(usual: str, source: Source) -> str:
    name = free_name(usual, {name.lower() for name in source.names})
    if name != usual:
        note(
            f"{source.name} has a column {quote(usual)}, so the new one is {quote(name)}"
        )
    return name
