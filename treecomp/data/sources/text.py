"""Opening a text file, plain or gzipped, with clear errors."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from treecomp.data.problems import LONGEST_ROW
from treecomp.errors import TreecompError


def _open(path: Path, encoding: str, errors: str = "strict") -> IO[str]:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding=encoding, errors=errors, newline="")
    return path.open(encoding=encoding, errors=errors, newline="")


def chunks(path: Path, encoding: str | None, size: int) -> Iterator[str]:
    """The file's text in pieces of about `size` that end at a line end, with no BOM."""
    with (
        _explained(path, encoding or "UTF-8"),
        _open(path, encoding or "utf-8") as file,
    ):
        text = file.read(size).removeprefix("\ufeff")
        while text:
            rest = file.readline(LONGEST_ROW)
            if len(rest) == LONGEST_ROW:
                raise TreecompError(
                    f"a line is longer than the limit of {LONGEST_ROW:,} characters",
                    "check that the file is a table, with a line for each row",
                    place=path.name,
                )
            text += rest  # in place, which spares a copy
            yield text
            text = file.read(size)


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end one."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


def numbered_lines(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    pieces = chunks(path, encoding, 2**20)
    return enumerate((line for text in pieces for line in split_lines(text)), 1)


@contextmanager
def _explained(path: Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise TreecompError(
            f"the file is not {encoding} text",
            "set `data.encoding` to what it was saved as, such as cp1252, gbk or utf-16",
            place=_first_undecodable(path, encoding),
            setting=("data", "encoding"),
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TreecompError(f"cannot read it: {cause}", place=path.name) from None


def _first_undecodable(path: Path, encoding: str) -> str:
    try:
        with _open(path, encoding, "replace") as file:
            lines = iter(lambda: file.readline(LONGEST_ROW), "")
            number = next(n for n, line in enumerate(lines, 1) if "\ufffd" in line)
    except UnicodeError, OSError, EOFError, zlib.error, StopIteration:
        return path.name
    return f"{path.name}:{number}"
