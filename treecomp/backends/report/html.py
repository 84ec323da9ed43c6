"""The HTML report: one file that works offline."""

from collections.abc import Iterable

from treecomp.backends.escaping import Escaped
from treecomp.backends.languages import javascript
from treecomp.backends.report.blocks import (
    Block,
    Bullets,
    Figure,
    Heading,
    Paragraph,
    Table,
)
from treecomp.backends.report.diagram import Box, caption, diagram
from treecomp.backends.report.document import sections, title
from treecomp.backends.report.form import field
from treecomp.backends.report.html_text import escape, inline, table
from treecomp.backends.report.plot import plot
from treecomp.backends.report.tones import TONES
from treecomp.backends.settings import OutputSettings
from treecomp.backends.templating import Job

_MOST_ENDS, _MOST_DEPTH = 32, 20
_MOST_COLUMNS = 4  # a deeper tree is indented instead, so that it still fits the page


def render(job: Job[OutputSettings]) -> str:
    rules = job.rules
    boxes = diagram(rules, _MOST_ENDS, _MOST_DEPTH)
    # The form runs the very code that a JavaScript output would hold.
    code = javascript.render(Job(rules, job.fingerprint, job.output))
    return job.fill(
        "html/report.html.j2",
        title=escape(title(rules)),
        sections=[
            {
                "title": escape(section.title),
                "anchor": escape(section.anchor),
                "parts": _parts(section.blocks),
            }
            for section in sections(rules)
        ],
        boxes=list(
            map(_box, boxes, [box.depth for box in boxes[1:]] + [0], strict=True)
        ),
        indented=any(box.depth > _MOST_COLUMNS for box in boxes),
        caption=escape(caption(boxes)),
        plot=plot(rules),
        fields=[field(column) for column in rules.inputs],
        tones={Escaped(name): list(map(Escaped, pair)) for name, pair in TONES.items()},
        code=Escaped(code),
    )


def _parts(blocks: Iterable[Block]) -> list[list[Escaped | Figure]]:
    """The blocks under each heading, which a search hides together."""
    parts: list[list[Escaped | Figure]] = [[]]
    for block in blocks:
        if isinstance(block, Heading):
            parts.append([])
        parts[-1].append(block if isinstance(block, Figure) else Escaped(_block(block)))
    return parts


def _block(block: Heading | Paragraph | Bullets | Table) -> str:
    match block:
        case Heading():
            return f"<h3>{escape(block.text)}</h3>"
        case Paragraph():
            return f"<p>{inline(block.text)}</p>"
        case Bullets():
            items = "".join(f"<li>{inline(item)}</li>\n" for item in block.items)
            return f"<ul>\n{items}</ul>"
        case Table():
            return table(block)


def _box(box: Box, next_depth: int) -> dict[str, object]:
    return {
        "test": escape(box.test),
        "outcome": escape(box.outcome),
        "detail": escape(" · ".join(box.details)),
        "tone": Escaped(box.tone),
        "rule_ids": box.rule_ids,
        "closes": box.depth - next_depth,  # the branches that end with this box
    }
