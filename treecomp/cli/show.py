"""`treecomp show`."""

from typing import Annotated

import typer

from treecomp.cli.options import JsonOption, RulesArgument
lazy from treecomp.backends.report.blocks import Block, Heading
lazy from treecomp.cli.headline import identity
lazy from treecomp.cli.printing import print_blocks, rule_blocks
lazy from treecomp.cli.tree_view import gain_blocks, tree_blocks
lazy from treecomp.config import load_config_or_rules
lazy from treecomp.ir.file import dumps
lazy from treecomp.pipeline import EXPLAINED_SPLITS, make_rules


def show(
    config: RulesArgument,
    gains: Annotated[
        bool, typer.Option("--gains", help="Show why each split won.")
    ] = False,
    as_list: Annotated[
        bool, typer.Option("--rules", help="List the rules of a tree.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Print the tree or the rules."""
    rules = make_rules(
        load_config_or_rules(config), explain=None if gains else EXPLAINED_SPLITS
    )
    if as_json:
        print(dumps(rules), end="")
        return
    blocks: list[Block] = [Heading(identity(rules))]
    blocks += (
        tree_blocks(rules, rules.tree)
        if rules.tree and not as_list
        else rule_blocks(rules)
    )
    print_blocks(blocks + gain_blocks(rules) if gains else blocks)
