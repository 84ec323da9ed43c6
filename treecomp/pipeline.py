"""The compiler: a config in, checked texts out. Nothing here writes a file."""

from dataclasses import dataclass
from pathlib import Path

from treecomp.audit.evaluation import enforce
from treecomp.backends.settings import OutputSettings
from treecomp.backends.targets import render_files
from treecomp.config import Config
from treecomp.errors import TreecompError
from treecomp.ir.rules import RuleSet
from treecomp.origins.obtain import obtain_rules
from treecomp.verify.check import Checked, preparing_checks, self_check

EXPLAINED_SPLITS = 7
"""How many splits, from the top, keep the gains of their rivals."""


@dataclass(frozen=True)
class Compiled:
    rules: RuleSet
    texts: dict[Path, str]
    checks: list[Checked]


def make_rules(
    config: Config, frame: object = None, explain: int | None = EXPLAINED_SPLITS
) -> RuleSet:
    """The config's rules, with their overrides and evaluation."""
    with config.locating():
        return obtain_rules(config, frame, explain)


def require_quality(config: Config, rules: RuleSet) -> None:
    if config.evaluation and rules.evaluation:
        with config.locating():
            enforce(rules.evaluation, config.evaluation)


def compile_outputs(config: Config) -> Compiled:
    if not config.outputs:
        with config.locating("outputs"):
            raise TreecompError(
                "there are no outputs to build",
                "add them, such as:\noutputs:\n  - path: build/rules.py",
            )
    texts: dict[Path, str] = {}

    def render(output: OutputSettings) -> dict[Path, str]:
        with config.locating("outputs", config.outputs.index(output)):
            files = render_files(rules, output)
        texts.update(files)
        return files

    with preparing_checks(config.outputs):
        rules = make_rules(config)
        require_quality(config, rules)
        checks = self_check(rules, config.outputs, render)
    return Compiled(rules, texts, checks)
