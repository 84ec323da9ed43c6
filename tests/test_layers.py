import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "treecomp"
# A module may import its own package, and those on earlier lines.
LAYERS = [
    {"errors", "version", "feedback", "threads"},
    {"settings", "validation", "files", "connections"},
    {"ir", "yaml_text"},
    {"data", "backends", "writing"},
    {"learn", "verify"},
    {"audit"},
    {"config", "model", "scale"},
    {"sklearn"},
    {"origins"},
    {"pipeline"},
    {"api", "assessment", "curve", "schemas", "scoring", "starter"},
    {"cli", "__init__"},
    {"__main__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
APART = {("learn", "backends")}


def imports():
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for name in (prefix + alias.name for alias in node.names):
                    if (
                        name.startswith("treecomp.")
                        and (other := name.split(".")[1]) != own
                    ):
                        yield path, own, other


def test_imports_run_one_way():
    upward = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path, own, other in imports()
        if RANK[other] >= RANK[own] or (own, other) in APART
    ]
    assert not upward


@pytest.mark.parametrize(
    "code, unwanted",
    [
        (
            "from treecomp.cli.app import run; run(['--help']); run(['--version'])",
            "numpy duckdb pydantic jinja2 yaml black",
        ),
        ("import treecomp; treecomp.train", "pandas sklearn"),
        (
            "import treecomp; treecomp.build('tennis/config.yaml')",
            "pandas sklearn black polars pyarrow sqlalchemy",
        ),
    ],
)
def test_heavy_libraries_load_only_when_used(examples, code, unwanted):
    report = f"; import sys; print('loaded:', *sys.modules.keys() & {unwanted.split()})"
    ran = subprocess.run(
        [sys.executable, "-c", code + report],
        capture_output=True,
        text=True,
        check=True,
    )
    assert ran.stdout.splitlines()[-1] == "loaded:"
