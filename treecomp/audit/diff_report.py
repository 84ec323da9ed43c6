"""A difference between rule sets, as blocks for people and as data for programs."""

from typing import Any

from treecomp.audit.diff import Change, Difference
from treecomp.backends.report.blocks import (
    BREAK,
    Block,
    Paragraph,
    Text,
    filled_table,
    joined,
)
from treecomp.backends.report.wording import counted, label_text, percent
from treecomp.ir.plain import plain
from treecomp.ir.rules import Rule
from treecomp.ir.words import describe, describe_all, value_text


def diff_blocks(found: Difference) -> list[Block]:
    old, new = found.fingerprints
    compared = "prediction and probabilities" if found.probabilities else "prediction"
    blocks: list[Block] = [Paragraph(f"Old rules: {old}. New rules: {new}.")]
    if found.equivalent:
        return [
            *blocks,
            Paragraph(f"Equivalent: every possible row gets the same {compared}."),
        ]
    regions = counted(len(found.changes), "region")
    summary = f"The {compared.replace('and', 'or')} changes in "
    summary += (
        f"{regions}."
        if found.complete
        else f"more than the {regions} listed; --limit 0 lists all."
    )
    if found.rows and found.rows_changed is not None:
        share = percent(found.rows_changed / found.rows)
        summary += f" That is {found.rows_changed:,} of the data's {counted(found.rows, 'row')} ({share})."
    rows = [
        (
            _where(change, found),
            _outcome(change.old, found),
            _outcome(change.new, found),
            "" if change.rows is None else f"{change.rows:,}",
            _example(change),
        )
        for change in found.changes
    ]
    headers = ["Where", "Was", "Now", "Rows", "Example"]
    return [*blocks, Paragraph(summary), filled_table(headers, rows, [3])]


def diff_data(found: Difference) -> dict[str, Any]:
    def side(rule: Rule) -> dict[str, Any]:
        return {
            "rule_id": rule.id,
            "prediction": rule.prediction,
            "probabilities": rule.probabilities,
        }

    return {
        "equivalent": found.equivalent,
        "fingerprints": dict(zip(("old", "new"), found.fingerprints, strict=True)),
        "rows": found.rows,
        "rows_changed": found.rows_changed,
        "complete": found.complete,
        "changes": [
            {
                "old": side(change.old),
                "new": side(change.new),
                "conditions": plain(change.conditions),
                "unless": list(map(plain, change.unless)),
                "example": change.example,
                "rows": change.rows,
            }
            for change in found.changes
        ],
    }


def _where(change: Change, found: Difference) -> Text:
    lines = [describe(test, found.columns[test.column]) for test in change.conditions]
    lines = lines[:1] + [f"and {line}" for line in lines[1:]] or ["any row"]
    lines += [f"unless {describe_all(other, found.columns)}" for other in change.unless]
    return joined(lines, BREAK)


def _outcome(rule: Rule, found: Difference) -> Text:
    lines = [
        "no prediction" if rule.prediction is None else label_text(rule.prediction)
    ]
    if found.probabilities and rule.probabilities:
        lines.append(", ".join(f"{share:.6g}" for share in rule.probabilities))
    return joined([*lines, f"(rule {rule.id})"], BREAK)


def _example(change: Change) -> Text:
    """The values that put a row in the region; the other columns may hold anything."""
    tests = (test for tests in (change.conditions, *change.unless) for test in tests)
    values: dict[str, Any] = {
        test.column: change.example[test.column] for test in tests
    }
    return joined(
        [
            f"{name}: {'missing' if v is None else value_text(v)}"
            for name, v in values.items()
        ],
        BREAK,
    )
