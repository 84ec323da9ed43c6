"""The functions of the public API."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from treecomp.backends import targets
from treecomp.config import config_from, load_config
from treecomp.data.settings import DataSettings, read_settings
from treecomp.errors import CheckFailed, TreecompError, quote, suggest
from treecomp.ir import file
from treecomp.ir.rules import RuleSet
from treecomp.learn.settings import ModelSettings
from treecomp.model import Rules
from treecomp.pipeline import compile_outputs, make_rules, require_quality
from treecomp.validation import explaining
from treecomp.verify.check import Checked
from treecomp.writing import is_current, write_all
lazy from treecomp.audit.diff import Difference, compare
lazy from treecomp.sklearn import convert

AnyPath = str | PathLike[str]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rules are many small objects with no cycles, which it would scan again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass(frozen=True)
class Built:
    """What a build did."""

    rules: Rules
    paths: list[Path]
    """Every output."""
    changed: list[Path]
    """Those that were stale or absent."""
    checks: list[Checked]


def build(config: AnyPath, check: bool = False) -> Built:
    """Train, check and write every output of a config.

    With `check`, write nothing, and raise `CheckFailed` if an output is stale.
    """
    built = build_outputs(Path(config), write=not check)
    if check:
        refuse_stale(built, config)
    return built


def refuse_stale(built: Built, config: AnyPath) -> None:
    if built.changed:
        stale = ", ".join(map(str, built.changed))
        raise CheckFailed(f"out of date: {stale}", f"run: treecomp build {config}")


def build_outputs(path: Path, write: bool) -> Built:
    config = load_config(path)
    compiled = compile_outputs(config)
    texts = compiled.texts
    if write:
        changed = write_all(texts, config.inputs)
    else:
        changed = [path for path, text in texts.items() if not is_current(path, text)]
    return Built(Rules.of(compiled.rules), list(texts), changed, compiled.checks)


def train(data: object, target: str, **settings: Any) -> Rules:
    """Learn rules from a frame, a Spark DataFrame or a file; or, given None, from the
    database or Spark table that `settings` name.

    `settings` are the keys of a config's `data` and `model` sections, and its
    `overrides`, `unseen` and `evaluation`.
    """
    is_path = isinstance(data, str | PathLike)
    raw: dict[str, Any] = {
        "data": {"target": target, "path": data if is_path else None},
        "model": {},
    }
    homes = (
        dict.fromkeys(DataSettings.model_fields.keys() - {"path"}, raw["data"])
        | dict.fromkeys(ModelSettings.model_fields, raw["model"])
        | dict.fromkeys(("overrides", "unseen", "evaluation"), raw)
    )
    for key, value in settings.items():
        if key not in homes:
            raise TreecompError(
                f"unknown setting {quote(key)}", suggest(key, sorted(homes))
            )
        homes[key][key] = value
    config = config_from(raw)
    if data is not None and not is_path and config.data and config.data.names_a_table:
        raise TreecompError(
            "a table is given, and `url` or `spark` names another",
            "pass None for the table, or leave that setting out",
        )
    rules = make_rules(config, None if is_path else data)
    require_quality(config, rules)
    return Rules.of(rules)


@_collector_paused()
def load(path: AnyPath) -> Rules:
    """Open a rules file: the `.json` output of a build."""
    return Rules.of(file.load(Path(path)))


def from_sklearn(model: object) -> Rules:
    """The rules of a fitted scikit-learn tree, or of a Pipeline that ends in one."""
    return Rules.of(convert.from_sklearn(model))


def render(rules: RuleSet, target: str, **options: object) -> str:
    """The text of one output, such as `render(rules, "sql", dialect="duckdb")`."""
    with explaining(options):
        return targets.render(_rule_set(rules), target, **options)


@_collector_paused()
def diff(
    old: RuleSet,
    new: RuleSet,
    data: object = None,
    *,
    probabilities: bool = False,
    limit: int = 1000,
    **reading: object,
) -> Difference:
    """The regions, up to `limit` (0 for all), where two rule sets give different outcomes.

    With `data`, a frame or a file, each has its count of rows. `reading` are the keys
    of a config's `data` section that say how a file is written, such as `encoding`.
    """
    sides = _rule_set(old), _rule_set(new)
    return compare(*sides, data, read_settings(reading), probabilities, limit)


def _rule_set(given: object) -> RuleSet:
    if not isinstance(given, RuleSet):
        raise TreecompError(
            f"a {type(given).__name__} is not a rule set",
            "give what train, load or from_sklearn returns, or an estimator's `rules_`",
        )
    return given
