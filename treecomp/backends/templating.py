"""Jinja, set up so that a template can print nothing that was not escaped."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Undefined, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.filters import do_indent

from treecomp.backends.escaping import Escaped
from treecomp.backends.settings import OutputSettings
from treecomp.errors import quote
from treecomp.ir.fingerprint import MARK
from treecomp.ir.rules import RuleSet

Renderer = Callable[[str, Mapping[str, object]], str]
"""Renders a built-in template's name and its context to text."""


class NotEscaped(TypeError):
    """A template tried to print a value that could break out of its place."""


def render_built_in(name: str, context: Mapping[str, object]) -> str:
    return str(_environment().get_template(name).render(context))


@dataclass(frozen=True)
class Job[S: OutputSettings]:
    """What a back end is given to make one output."""

    rules: RuleSet
    """With the columns under the names that this output uses."""
    fingerprint: str
    """That of the rules before any column was renamed."""
    output: S
    renderer: Renderer = render_built_in

    def fill(self, template: str, /, **context: object) -> str:
        """Render a built-in template, or the user's own if the output names one."""
        header = {"mark": Escaped(MARK), "fingerprint": Escaped(self.fingerprint)}
        return self.renderer(template, header | context)


def built_in_folder() -> Path:
    """Inside the package when it came from a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    inside = package / "templates"
    return inside if inside.is_dir() else package.parent / "templates"


def make_environment[E: Environment](kind: type[E], folders: Iterable[Path] = ()) -> E:
    """An environment that looks for templates in `folders`, then among the built-in ones."""
    environment = kind(
        loader=FileSystemLoader([*folders, built_in_folder()], encoding="utf-8-sig"),
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,
    )
    # What a template itself wrote is trusted: its string literals, and the output of
    # its macros and blocks, every piece of which has passed `finalize`.
    environment.code_generator_class = _TrustLiterals
    environment.concat = lambda parts: Escaped("".join(parts))  # type: ignore[method-assign]
    environment.extend(escaped=Escaped)
    environment.filters.update(join=_join, indent=_indent)
    return environment


@cache
def _environment() -> Environment:
    return make_environment(Environment)


class _TrustLiterals(CodeGenerator):
    def visit_Const(self, node: nodes.Const, frame: Frame) -> None:
        if isinstance(node.value, str):
            self.write(f"environment.escaped({node.value!r})")
        else:
            super().visit_Const(node, frame)


def _printable(value: object) -> str:
    if isinstance(value, Escaped):
        return value
    if type(value) is int or isinstance(value, Undefined):
        return str(value)
    shown = quote(value) if isinstance(value, str) else f"a {type(value).__name__}"
    raise NotEscaped(f"{shown} is printed without escaping")


def _join(items: Iterable[object], separator: str = Escaped()) -> Escaped:
    return Escaped(_printable(separator).join(map(_printable, items)))


def _indent(text: str, *args: Any, **options: Any) -> Escaped:
    return Escaped(do_indent(_printable(text), *args, **options))
