"""treecomp: a table in, readable rules and verified code out."""

from treecomp.errors import CheckFailed, TreecompError
from treecomp.version import __version__

# Lazy, so that `treecomp --help` waits for no heavy library.
lazy from treecomp.api import Built, build, diff, from_sklearn, load, render, train
lazy from treecomp.model import Rules

__all__ = [
    "Built",
    "CheckFailed",
    "Rules",
    "TreecompError",
    "__version__",
    "build",
    "diff",
    "from_sklearn",
    "load",
    "render",
    "train",
]
