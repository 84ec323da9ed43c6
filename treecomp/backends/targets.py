"""The registry of targets. A back end is imported only when an output needs it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from treecomp.backends.renaming import rename_columns
from treecomp.backends.settings import OutputSettings
from treecomp.backends.templating import Job
from treecomp.errors import TreecompError, quote, suggest
from treecomp.ir.fingerprint import fingerprint
from treecomp.ir.rules import RuleSet
lazy from treecomp.backends.custom.render import user_renderer


@dataclass(frozen=True)
class Backend:
    extensions: tuple[str, ...]
    renderer: str
    """Where its `render(job) -> str` is, within this package."""
    settings: str = "settings:OutputSettings"
    companion: str | None = None
    """Where to find a function from a job to more files, as `{path: text}`."""

    @property
    def settings_class(self) -> type[OutputSettings]:
        kind: type[OutputSettings] = resolve_name(f"{__package__}.{self.settings}")
        return kind


TARGETS = {
    "python": Backend((".py",), "languages.python:render"),
    "sql": Backend((".sql",), "sql.render:render", "sql.settings:SqlSettings"),
    "markdown": Backend((".md",), "report.markdown:render"),
    "html": Backend((".html", ".htm"), "report.html:render"),
    "dot": Backend((".dot", ".gv"), "report.dot:render"),
    "json": Backend((".json",), "stored:render"),
    "javascript": Backend(
        (".mjs", ".js"),
        "languages.javascript:render",
        companion="languages.javascript:declarations",
    ),
    "c": Backend((".h",), "languages.c:render"),
    "java": Backend((".java",), "languages.java:render", "languages.java:JavaSettings"),
    "template": Backend((), "custom.render:render"),
}
_BY_EXTENSION = {
    extension: name
    for name, backend in TARGETS.items()
    for extension in backend.extensions
}


def target_name(output: OutputSettings) -> str:
    """The output's key in `TARGETS`."""
    return _target_name(output.path, output.template is not None)


def output_settings(raw: Mapping[str, object], folder: Path) -> OutputSettings:
    """Validate one entry of a config's `outputs`, as its target defines them."""
    path, name = raw.get("path"), "template"
    if isinstance(path, str | Path):
        name = _target_name(Path(path), bool(raw.get("template")))
    return _validate(TARGETS[name], raw, folder)


def render_files(rules: RuleSet, output: OutputSettings) -> dict[Path, str]:
    """The text of the output, then of any file that goes with it."""
    backend = TARGETS[target_name(output)]
    job = _job(rules, output)
    files = {output.path: _render(backend, job)}
    if backend.companion:
        files |= resolve_name(f"{__package__}.{backend.companion}")(job)
    return files


def render(rules: RuleSet, target: str, **options: object) -> str:
    """The text for a target, given the options that a config's output would have."""
    if target not in TARGETS:
        raise TreecompError(f"{quote(target)} is no target", suggest(target, TARGETS))
    backend = TARGETS[target]
    path = "Rules" + "".join(backend.extensions[:1])
    output = _validate(backend, {"path": path, **options}, Path())
    return _render(backend, _job(rules, output))


def _target_name(path: Path, has_template: bool) -> str:
    if name := _BY_EXTENSION.get(path.suffix.lower()):
        return name
    if has_template:
        return "template"
    raise TreecompError(
        f"cannot tell what to write to {quote(path.name)} from its extension",
        f"use one of {', '.join(_BY_EXTENSION)}, or name your own `template`",
        setting=("path",),
    )


def _validate(
    backend: Backend, raw: Mapping[str, object], folder: Path
) -> OutputSettings:
    return backend.settings_class.model_validate(raw, context={"folder": folder})


def _job(rules: RuleSet, output: OutputSettings) -> Job[OutputSettings]:
    return Job(rename_columns(rules, output.columns), fingerprint(rules), output)


def _render(backend: Backend, job: Job[OutputSettings]) -> str:
    if template := job.output.template:
        job = replace(job, renderer=user_renderer(template, job.rules))
    text: str = resolve_name(f"{__package__}.{backend.renderer}")(job)
    return text
