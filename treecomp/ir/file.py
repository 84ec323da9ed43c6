"""The rules file: versioned JSON, one rule a line."""

from collections.abc import Iterable
from pathlib import Path

from treecomp.errors import TreecompError
from treecomp.files import read_text
from treecomp.ir.fingerprint import MARK, fingerprint
from treecomp.ir.plain import to_json
from treecomp.ir.rules import RuleSet
lazy from treecomp.ir.parse import parse

FORMAT = 1
MOST_BYTES = 256 << 20


def dumps(rules: RuleSet) -> str:
    sections = {
        "format": to_json(FORMAT),
        "generator": to_json(MARK),
        "fingerprint": to_json(fingerprint(rules)),
        "target": to_json(rules.target),
        "columns": _one_a_line(rules.columns),
        "rules": _one_a_line(rules.rules),
    }
    if tree := rules.tree:
        criterion, nodes = to_json(tree.criterion), _one_a_line(tree.nodes)
        sections["tree"] = f'{{"criterion": {criterion}, "nodes": {nodes}}}'
    if rules.evaluation:
        sections["evaluation"] = to_json(rules.evaluation)
    if rules.provenance:
        sections["provenance"] = to_json(rules.provenance)
    body = ",\n".join(f'  "{key}": {value}' for key, value in sections.items())
    text = f"{{\n{body}\n}}\n"
    if len(text.encode()) > MOST_BYTES:  # never write what `load` would refuse
        raise TreecompError(
            f"these {len(rules.rules):,} rules need a file of over {MOST_BYTES >> 20} MB",
            "shrink the model with model.max_rules",
        )
    return text


def _one_a_line(entries: Iterable[object]) -> str:
    lines = ",\n".join(f"    {to_json(entry)}" for entry in entries)
    return f"[\n{lines}\n  ]" if lines else "[]"


def load(path: Path) -> RuleSet:
    text = read_text(path, MOST_BYTES, "rules file")
    try:
        return parse(text)
    except TreecompError as error:
        error.place = f"{path}:{error.place}" if error.place else str(path)
        raise
