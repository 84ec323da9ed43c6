"""Read a scikit-learn model from a skops file. Unlike a pickle, it cannot run code."""

import zipfile
from pathlib import Path

lazy from skops import io

from treecomp.errors import TreecompError, require_extra
from treecomp.ir.rules import RuleSet
from treecomp.sklearn.convert import from_sklearn

_MOST_BYTES = 1 << 30
# What the supported models hold beyond the types that skops trusts by itself.
_TRUSTED = (
    "numpy.dtype",
    "sklearn.tree._tree.Tree",
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.compose._column_transformer.make_column_selector",
)


def load_skops(path: Path) -> RuleSet:
    require_extra("reading a skops file", "sklearn", "skops")
    try:
        _check_archive(path)
        if others := set(io.get_untrusted_types(file=path)) - set(_TRUSTED):
            raise TreecompError(
                f"it holds {', '.join(sorted(others))}, which is not loaded",
                "save a tree whose pipeline has only encoders, imputers and scalers",
            )
        return from_sklearn(io.load(path, trusted=list(_TRUSTED)))
    except TreecompError as error:
        error.place = str(path)
        raise
    except OSError as error:
        cause, fix = f"cannot read this model: {error.strerror}", "check the path"
    except Exception as error:  # skops builds objects unchecked, so anything may fail
        cause = f"this is not a model that skops can read here ({error})"
        fix = "save it with skops.io.dump(model, path); a pickle is never loaded"
    raise TreecompError(cause, fix, place=str(path))


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
            raise TreecompError(
                f"this model is over the limit of {_MOST_BYTES >> 30} GB",
                "check that this is the model that you meant",
            )
