"""Rules learned from a config's table, in memory or in a store."""

from contextlib import closing
from dataclasses import replace
from functools import partial

from treecomp.audit.evaluation import cross_validate, hold_out
from treecomp.audit.overrides import amend
from treecomp.audit.training_rows import confirm_supports
from treecomp.config import Config
from treecomp.data.bad_value_place import locating
from treecomp.data.read import read_table
from treecomp.data.table import Table
from treecomp.errors import TreecompError
from treecomp.feedback import Silence, listening
from treecomp.ir.rules import RuleSet
from treecomp.learn.fit import fit
from treecomp.scale.choosing import TooLarge, origin_of
lazy from treecomp.scale import evaluation
lazy from treecomp.scale.reading import read_stored
lazy from treecomp.scale.rules import learn_rules
lazy from treecomp.scale.store import Store


def trained_rules(config: Config, frame: object, explain: int | None) -> RuleSet:
    assert config.data
    with origin_of(config.data, frame, sorted(_tested(config))) as origin:
        try:
            return _trained_in_memory(config, origin, explain)
        except TooLarge as large:
            store = large.store  # out here, so that what was read so far is freed
        with closing(store), locating(store.source):
            return _trained_in_store(config, store, explain)


def _tested(config: Config) -> set[str]:
    """The columns that overrides test."""
    assert config.data
    names = {name for override in config.overrides for name in override.when}
    return names - {config.data.target}


def _trained_in_store(config: Config, store: Store, explain: int | None) -> RuleSet:
    assert config.data
    tested = _tested(config).intersection(store.source.names)
    table = read_stored(store, config.data, config.model.task, sorted(tested))
    learn = partial(
        learn_rules,
        settings=config.model,
        explain=explain,
        overrides=config.overrides,
        abstain=config.unseen == "abstain",
    )
    if not config.evaluation or config.evaluation.path:
        return learn(table)
    holds_out = config.evaluation.holdout
    method = evaluation.hold_out if holds_out else evaluation.cross_validate
    return method(table, learn, config.evaluation)


def _trained_in_memory(config: Config, frame: object, explain: int | None) -> RuleSet:
    assert config.data
    table = read_table(config.data, config.model.task, frame)
    features = table.columns

    def learn(rows: Table) -> RuleSet:
        rules = fit(
            replace(rows, columns=rows.columns[: len(features)]), config.model, explain
        )
        confirm_supports(rules, rows)
        return amend(rules, config.overrides, config.unseen == "abstain", rows)

    table = _with_override_columns(table, config, frame)
    if not config.evaluation or config.evaluation.path:
        return learn(table)
    method = hold_out if config.evaluation.holdout else cross_validate
    return method(table, learn, config.evaluation)


def _with_override_columns(table: Table, config: Config, frame: object) -> Table:
    """Add, after the features, columns that an override tests but learning may not."""
    assert config.data
    tested = _tested(config).difference(table.cells)
    if config.data.features is None:  # else any other column of the data may be meant
        tested &= {*config.data.ignore, *dict(table.provenance.columns_left_out)}
    if not (names := sorted(tested)):
        return table
    only_those = config.data.model_copy(update={"features": (*names,), "ignore": ()})
    try:
        with listening(Silence()):
            more = read_table(only_those, config.model.task, frame)
    except TreecompError as error:
        if error.setting[:2] == ("data", "features"):
            error.cause = error.cause.replace("data.features", "an override's column")
            error.setting = ("overrides",)
        raise
    return replace(
        table, columns=table.columns + more.columns, cells={**table.cells, **more.cells}
    )
