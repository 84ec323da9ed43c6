"""How rendering, checking and diffing grow with the number of rules."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import treecomp
from benchmarks.harness import Result, best_times, duration
from treecomp.backends.targets import output_settings, render_files
from treecomp.verify.check import self_check

OUTPUTS = [
    {"path": "rules.py"},
    {"path": "duckdb.sql", "dialect": "duckdb", "table": "t"},
    {"path": "rules.md"},
    {"path": "rules.json"},
]


def noise_rules(size: int, seed: int = 0) -> treecomp.Rules:
    """A tree of about `size` leaves: noise splits on every column, to every depth."""
    rng = np.random.default_rng(seed)
    rows = 8 * size
    frame = {f"x{n}": rng.normal(size=rows).round(3) for n in range(10)}
    frame |= {f"c{n}": rng.choice(list("abcdef"), rows) for n in range(3)}
    score = frame["x0"] + frame["x1"] * frame["x2"] + rng.normal(size=rows) * 2
    frame["y"] = np.digitize(score, [-1, 1])
    return treecomp.train(frame, "y", algorithm="cart", prune="none", max_rules=size)


def _steps(rules: treecomp.Rules, folder: Path) -> dict[str, Callable[[], object]]:
    """Each step gets a fresh copy of the rules, with nothing cached on it."""
    outputs = [output_settings(raw, folder) for raw in OUTPUTS]

    def render() -> dict[Path, str]:
        fresh = replace(rules)
        return {p: t for o in outputs for p, t in render_files(fresh, o).items()}

    texts, stored = render(), folder / "rules.json"
    stored.write_text(texts[stored], encoding="utf-8")
    edited = (*rules.rules[:-1], rules.rules[-1]._replace(prediction=-1))
    return {
        "render Python, SQL, Markdown and JSON": render,
        "self-check Python and DuckDB": lambda: self_check(
            replace(rules), outputs, lambda _: texts
        ),
        "load the rules file": lambda: treecomp.load(stored),
        "diff, one rule changed": lambda: treecomp.diff(
            replace(rules), replace(rules, rules=edited)
        ),
    }


def measure(data: Path) -> Iterator[Result]:
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for size, repeat in ((200, 5), (2000, 2), (20_000, 1)):
            for work, step in _steps(noise_rules(size), Path(folder)).items():
                times.setdefault(work, []).extend(best_times(step, repeat=repeat))
    for work, (small, middle, large) in times.items():
        yield Result(
            f"{work}: 200, 2,000 and 20,000 rules",
            ", ".join(map(duration, (small, middle, large))),
            target="the last tenfold costs at most 20x",
            met=large <= 20 * middle,
        )

    old, new = noise_rules(1000), noise_rules(1000, seed=1)
    for work, other in (("unrelated", new), ("equivalent", old)):
        (seconds,) = best_times(lambda b=other: treecomp.diff(replace(old), replace(b)))
        work = f"diff of two {work} sets of 1,000 rules"
        yield Result(work, duration(seconds), target="2 s", met=seconds <= 2)
