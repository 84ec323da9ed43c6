"""Adding up what was found in separate blocks."""

from typing import Any


def merge(first: Any, later: Any) -> Any:
    """Tuples go by place and dicts by key, lists are joined, and all else is added.

    `first` is used up.
    """
    if first is None:
        return later
    if isinstance(first, tuple):
        return tuple(map(merge, first, later, strict=True))
    if isinstance(first, dict):
        for key, value in later.items():
            first[key] = merge(first.get(key), value)
    else:
        first += later
    return first
