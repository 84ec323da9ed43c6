"""From a path, a glob or a frame to its source. A format's library loads on demand."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from treecomp.data.settings import DataSettings, ReadSettings
from treecomp.data.sources.base import Source
from treecomp.data.sources.frames import open_frame
from treecomp.errors import TreecompError, suggest
lazy from treecomp.data.sources.arff import Arff
lazy from treecomp.data.sources.database import open_database
lazy from treecomp.data.sources.delimited import Delimited
lazy from treecomp.data.sources.json_lines import JsonLines
lazy from treecomp.data.sources.parquet import Parquet
lazy from treecomp.data.sources.several import Several
lazy from treecomp.data.sources.workbook import Workbook

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def named_origin(settings: DataSettings) -> Path | Source | None:
    """The database or the path that the settings name."""
    if not settings.url:
        return settings.path
    return open_database(settings)


def open_table(settings: DataSettings, frame: Any = None) -> Source:
    """The table to learn from: `frame`, or else the one that the settings name."""
    origin = named_origin(settings) if frame is None else frame
    if origin is None:
        raise TreecompError(
            "there is no table to read", "set `data.path`", setting=("data",)
        )
    return open_source(origin, settings, [settings.target, *(settings.features or ())])


def open_source(origin: Any, settings: ReadSettings, expected: Sequence[str]) -> Source:
    """`expected` are names that the table should have. They help to find its header."""
    if isinstance(origin, Source):
        return origin
    if not isinstance(origin, str | os.PathLike):
        return open_frame(origin, expected)
    paths = data_files(Path(origin))
    if len(paths) == 1:
        return _open_file(paths[0], settings, expected)
    files = [_open_file(path, settings, expected) for path in paths]
    return Several(Path(origin).name, files)


def data_files(path: Path) -> list[Path]:
    """The file of that name if there is one, and otherwise those that match it as a glob."""
    if os.path.isfile(path):
        return [path]
    if os.path.isdir(path):
        cause, fix = (
            "is a folder",
            f"name its files with a glob, such as {path}/*.parquet",
        )
    elif os.path.exists(path):
        cause, fix = "is not a regular file", "save the table to a file first"
    else:
        # Folders that exist are meant as they stand, even with brackets in their names.
        folder = next((p for p in path.parents if os.path.isdir(p)), Path())
        try:
            matches = [
                p for p in folder.glob(str(path.relative_to(folder))) if p.is_file()
            ]
            beside = [p.name for p in folder.iterdir() if p.suffix == path.suffix]
        except OSError, ValueError:
            matches, beside = [], []
        if matches:
            return sorted(matches, key=lambda match: match.parts)
        cause, fix = "matches no file", (
            suggest(path.name, sorted(beside)) if beside else ""
        )
    raise TreecompError(f"{path} {cause}", fix or None, setting=("data", "path"))


def _open_file(path: Path, settings: ReadSettings, expected: Sequence[str]) -> Source:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".parquet", ".pq"):
        return Parquet(path)
    if suffix in _WORKBOOKS:
        return Workbook(path, settings, expected)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return JsonLines(path, settings)
    if suffix == ".arff":
        return Arff(path, settings)
    return Delimited(path, settings, expected)
