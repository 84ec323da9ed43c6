"""The errors that users see: a place, a cause and a fix, never a traceback."""

import difflib
import json
from collections.abc import Iterable
from importlib.util import find_spec

Setting = tuple[str | int, ...]
"""The path of a key in the config, such as `("outputs", 1, "dialect")`."""

_MOST_CHOICES_LISTED = 12
_LONGEST_QUOTE = 80


class TreecompError(Exception):
    """Bad input or usage.

    A stage knows nothing of the config file. When a setting is at fault it names that
    in `setting`, and the config fills in `place` with the file and line.
    """

    exit_status = 2

    def __init__(
        self,
        cause: str,
        fix: str | None = None,
        *,
        place: str | None = None,
        setting: Setting = (),
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.fix = fix
        self.place = place
        self.setting = setting

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.cause}" if self.place else self.cause]
        lines += (self.fix or "").splitlines()
        return "\n  ".join(lines)


class CheckFailed(TreecompError):
    """The input was fine, but a check found a difference."""

    exit_status = 1


def quote(value: object) -> str:
    """Show a user's value in a message: on one line, and cut short if it is long."""
    if not isinstance(value, str):
        return str(value)
    if len(value) > _LONGEST_QUOTE:
        value = value[:_LONGEST_QUOTE] + "…"
    return json.dumps(value, ensure_ascii=False)


def suggest(word: object, choices: Iterable[object]) -> str:
    """The fix for a word that is not among `choices`: the nearest, or else the list."""
    by_folded = {str(choice).casefold(): choice for choice in choices}
    folded = str(word)[:_LONGEST_QUOTE].casefold()
    if near := difflib.get_close_matches(folded, by_folded, n=1):
        return f"did you mean {quote(by_folded[near[0]])}?"
    listed = [quote(choice) for choice in by_folded.values()]
    more = ", …" if len(listed) > _MOST_CHOICES_LISTED else ""
    return f"choose from {', '.join(listed[:_MOST_CHOICES_LISTED])}{more}"


def require_extra(purpose: str, extra: str, *libraries: str) -> None:
    """Explain it if one of these optional libraries is not installed."""
    if not all(map(find_spec, libraries)):
        raise TreecompError(
            f"{purpose} needs treecomp's optional `{extra}` libraries",
            f'in your checkout of treecomp, run: pip install ".[{extra}]"',
        )
