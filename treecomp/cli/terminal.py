"""Notes, errors and progress, on stderr."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock
from typing import Any

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from treecomp.feedback import Advance, Listener

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PATIENCE_SECONDS = 0.7


def harmless(text: str) -> str:
    """Spell out control characters, with which a cell could steer the terminal."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def complain(text: str) -> None:
    print(harmless(text), file=sys.stderr)


class Terminal(Listener):
    def __init__(self) -> None:
        self._busy = Lock()

    def note(self, text: str) -> None:
        complain("note: " + text.replace("\n", "\n  "))

    @contextmanager
    def progress(self, label: str, total: float | None) -> Iterator[Advance]:
        """A bar with an estimate, for the outermost work only, once that proves long."""
        if not (sys.stderr.isatty() and self._busy.acquire(blocking=False)):
            yield lambda amount: None
            return
        with ExitStack() as cleanup:
            cleanup.callback(self._busy.release)
            start, done, bar, lock = time.monotonic(), 0.0, None, Lock()

            def advance(amount: float) -> None:
                nonlocal done, bar
                with lock:
                    done += amount
                    if bar is None and time.monotonic() - start > _PATIENCE_SECONDS:
                        bar = cleanup.enter_context(_bar(label, total))
                    if bar is not None:
                        bar.update(bar.task_ids[0], completed=done)

            yield advance


def _bar(label: str, total: float | None) -> Any:
    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(escape(harmless(label)), total=total)
    return bar
