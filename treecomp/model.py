"""The rule set as the API hands it out: the IR, able to score frames and show itself."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas

from treecomp.data.read import read_rows
from treecomp.data.rows import report_unseen
from treecomp.data.settings import read_settings
from treecomp.errors import TreecompError, require_extra
from treecomp.ir.evaluate import Indexes, decide
from treecomp.ir.fingerprint import fingerprint
from treecomp.ir.rules import RuleSet
from treecomp.ir.words import describe_all

_MOST_SHOWN = 200


@dataclass(frozen=True, repr=False)
class Rules(RuleSet):
    """Methods that take `data` take a frame or a file's path, and keep its row order.

    Their `reading` are the settings that say how a file is written, such as `encoding`.
    """

    @classmethod
    def of(cls, rules: RuleSet) -> Rules:
        made = cls.__new__(cls)
        vars(made).update(vars(rules))  # with all that is cached on them
        return made

    @property
    def fingerprint(self) -> str:
        return fingerprint(self)

    def predict(self, data: object, **reading: object) -> NDArray[Any]:
        """One label or number a row; None where the rules abstain."""
        answers = [rule.prediction for rule in self.rules]
        as_objects = any(
            answer is None or isinstance(answer, str) for answer in answers
        )
        by_rule = np.array(answers, object if as_objects else None)
        predicted: NDArray[Any] = by_rule[self._decide(data, reading)]
        return predicted

    def predict_proba(self, data: object, **reading: object) -> NDArray[np.float64]:
        """A column for each of `target.labels`; NaN where the rules abstain."""
        if not self.target.labels:
            raise TreecompError("regression rules have no probabilities", "use predict")
        unknown = (np.nan,) * len(self.target.labels)
        shares = np.array([rule.probabilities or unknown for rule in self.rules])
        found: NDArray[np.float64] = shares[self._decide(data, reading)]
        return found

    def rule_id(self, data: object, **reading: object) -> NDArray[np.int64]:
        """The id of the rule that decides each row."""
        return np.array([rule.id for rule in self.rules])[self._decide(data, reading)]

    def to_frame(self) -> Any:
        """A pandas frame with one row a rule."""
        require_extra("to_frame", "sklearn", "pandas")
        return pandas.DataFrame(self._records(len(self.rules)))

    def _decide(self, data: object, reading: dict[str, object]) -> Indexes:
        settings = read_settings(reading) if reading else None
        rows = read_rows(data, self.inputs, settings=settings)
        report_unseen(rows.unseen)
        return decide(self, rows.cells, rows.count)

    def _records(self, most: int) -> list[dict[str, object]]:
        return [
            {
                "id": rule.id,
                "conditions": describe_all(rule.conditions, self.column),
                "prediction": rule.prediction,
                "support": rule.support,
            }
            | ({"confidence": self.confidence(rule)} if self.target.labels else {})
            | ({"reason": rule.reason} if self.rules[0].origin != "learned" else {})
            for rule in self.rules[:most]
        ]

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Any) -> str:
            texts = (html.escape("" if cell is None else str(cell)) for cell in cells)
            return (
                "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"
            )

        records = self._records(_MOST_SHOWN)
        for record in records:
            if isinstance(share := record.get("confidence"), float):
                record["confidence"] = f"{share:.1%}"
        caption = (
            f"{len(self.rules):,} rules for {self.target.name}; the first match decides"
        )
        if len(records) < len(self.rules):
            caption += f" (the first {len(records)} are shown)"
        body = "".join(row("td", record.values()) for record in records)
        # Jupyter would otherwise typeset text between dollar signs as mathematics.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{html.escape(caption)}'
            f"</caption><thead>{row('th', records[0])}</thead><tbody>{body}</tbody></table>"
        )
