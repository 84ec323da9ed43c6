"""A block in a temporary file, mapped into memory only while it is worked on."""

import mmap
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from treecomp.data.sources.base import Batch
from treecomp.errors import TreecompError
from treecomp.scale.store import Key

_ALIGNMENT = 64


class BlockFile(NamedTuple):
    path: Path
    spans: list[slice]
    """Where the block's arrays are, and then the pickle of all else."""


def write(
    folder: str, make: Callable[[Key, Batch], Any], key: Key, batch: Batch
) -> BlockFile:
    path = Path(folder, "-".join(map(str, key)))
    path.unlink(missing_ok=True)
    return _append(path, make(key, batch))


def rewrite(work: Callable[[Any], Any], file: BlockFile) -> BlockFile:
    block, whole = _open(file)
    return _append(file.path, work(block), whole)


def read[T](work: Callable[[Iterator[Any]], T], files: Iterator[BlockFile]) -> T:
    return work(_open(file)[0] for file in files)


@contextmanager
def keeping_in(folder: object) -> Iterator[None]:
    """Explain a failure to write temporary files there."""
    try:
        yield
    except OSError as error:
        raise TreecompError(
            f"cannot keep the table in temporary files: {error.strerror}",
            "free some space, or set TMPDIR to a larger disk",
            place=str(folder),
        ) from None


def _open(file: BlockFile) -> tuple[Any, memoryview]:
    """The block, whose arrays are views of the file, and all of the file."""
    with file.path.open("r+b") as handle:
        whole = memoryview(mmap.mmap(handle.fileno(), 0))
    *arrays, rest = (whole[span] for span in file.spans)
    return pickle.loads(rest, buffers=arrays), whole


def _append(path: Path, block: Any, written: memoryview | None = None) -> BlockFile:
    """Arrays that are views of what is `written` stay where they are."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(block, protocol=5, buffer_callback=buffers.append)
    spans = []
    with keeping_in(path.parents[1]), path.open("ab") as handle:
        for part in *(buffer.raw() for buffer in buffers), memoryview(rest):
            start = _address(part) - _address(written) if written else -1
            if not (written and 0 <= start <= len(written) - len(part)):
                handle.write(bytes(-handle.tell() % _ALIGNMENT))
                start = handle.tell()
                handle.write(part)
            spans.append(slice(start, start + len(part)))
    return BlockFile(path, spans)


def _address(view: memoryview) -> int:
    return np.frombuffer(view, np.uint8).ctypes.data
