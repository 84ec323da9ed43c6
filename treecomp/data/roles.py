"""Which of a source's columns the settings speak of, and what they say of each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from treecomp.data.missing import MissingWords, missing_by_column
from treecomp.data.names import match_names
from treecomp.data.settings import DataSettings, TypeName
from treecomp.data.sources.base import Source
from treecomp.errors import TreecompError, quote, suggest


@dataclass(frozen=True)
class Roles:
    """Names are spelled as the source has them."""

    target: str
    weight: str | None
    features: tuple[str, ...]
    types: Mapping[str, TypeName]
    missing: Mapping[str, MissingWords]
    titles: Mapping[str, str]
    units: Mapping[str, str]


def assign_roles(source: Source, settings: DataSettings) -> Roles:
    def find(key: str, names: Iterable[str]) -> list[str]:
        names = list(names)
        found = match_names(names, source.names)
        for index, name in enumerate(names):
            if name not in found:
                stated = getattr(settings, key)
                entry = name if isinstance(stated, dict) else index
                raise TreecompError(
                    f"data.{key} {quote(name)} is not a column of {source.name}",
                    suggest(name, source.names),
                    setting=("data", key) if stated == name else ("data", key, entry),
                )
        return [found[name] for name in names]

    def rekey[T](key: str, by_name: Mapping[str, T]) -> dict[str, T]:
        return dict(zip(find(key, by_name), by_name.values(), strict=True))

    (target,) = find("target", [settings.target])
    weight = None if settings.weight is None else find("weight", [settings.weight])[0]
    named = set(find("features", settings.features or ()))
    if isinstance(settings.missing, dict):
        find("missing", settings.missing)
    for key, clash in ("weight", weight == target), ("features", target in named):
        if clash:
            raise TreecompError(
                f"data.{key} names the target, {quote(target)}",
                "the target cannot help to predict itself",
                setting=("data", key),
            )
    others = {target, weight, *find("ignore", settings.ignore)}
    features = tuple(
        n for n in source.names if (n in named if named else n not in others)
    )
    if not features:
        raise TreecompError(
            f"{source.name} has no column to learn from beside {quote(target)}",
            "ignore fewer columns" if settings.ignore else "check `data.separator`",
            setting=("data", "ignore" if settings.ignore else "path"),
        )
    declared = {n: kind for n, kind in source.types.items() if n != weight}
    return Roles(
        target,
        weight,
        features,
        declared | rekey("types", settings.types),
        missing_by_column(source, settings),
        rekey("titles", settings.titles),
        rekey("units", settings.units),
    )
