"""The `treecomp` command: its subcommands, and how a failure ends."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from treecomp.cli.build import build
from treecomp.cli.curve import curve
from treecomp.cli.diff import diff
from treecomp.cli.evaluate import evaluate
from treecomp.cli.init import init
from treecomp.cli.predict import predict
from treecomp.cli.show import show
from treecomp.cli.terminal import Terminal, complain
from treecomp.cli.verify import verify
from treecomp.errors import TreecompError
from treecomp.feedback import listening
from treecomp.version import __version__

_INTERRUPTED = 130

app = typer.Typer(
    help="Compile a table into a few readable rules, and the rules into verified code.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (build, init, show, verify, evaluate, curve, predict, diff):
    app.command(short_help=command.__doc__)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"treecomp {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help="Print the version.",
        ),
    ] = False,
) -> None:
    pass


def run(arguments: list[str] | None = None) -> int:
    """Run a command line, and give its exit status."""
    try:
        with listening(Terminal()):
            app(arguments, prog_name="treecomp")
    except SystemExit as end:
        if end.code == _INTERRUPTED:
            complain("interrupted; no output was changed")
        return int(end.code or 0)
    except TreecompError as error:
        complain(f"error: {error}")
        return error.exit_status
    except MemoryError:
        complain("error: out of memory\n  lower data.memory_limit, or model.max_depth")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        complain(f"error: {place}{error.strerror or error}")
    return TreecompError.exit_status


def main() -> None:
    # No work here is done by BLAS, whose threads take a while to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A short run touches most pages once, and a virtual machine is slow to hand out huge ones.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    # Rules are many small objects with no cycles: frequent collection only costs time.
    gc.set_threshold(1_000_000, 100, 100)
    # A thread back from NumPy or an engine would else wait 5 ms for one that runs Python.
    sys.setswitchinterval(0.0005)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up, as for Ctrl-C
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = run()
    gc.freeze()  # spares the last collection of all that was imported
    sys.exit(status)
