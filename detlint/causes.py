"""What the analysis is given and what it hands back. Paths are POSIX, relative to the project."""

from functools import partial
from typing import Any, Final, NamedTuple

from detlint.ir.module import Span

DEFAULT_OUTPUTS: Final = ("definitions", "exit", "files", "prompts", "stdout")
CONFIDENCE: Final = ("high", "medium", "low")
OUTPUT_GROUPS: Final = (*DEFAULT_OUTPUTS, "exceptions", "logging", "network", "stderr")


class Options(NamedTuple):
    """The settings that change what the analysis computes."""

    codes: tuple[str, ...]  # enabled rules; opt-in ones are only traced when they are here
    outputs: tuple[str, ...] = DEFAULT_OUTPUTS  # groups and dotted names
    sanitizers: tuple[str, ...] = ()
    sources: tuple[tuple[str, str], ...] = ()  # (dotted name, code)
    unordered_types: tuple[str, ...] = ()
    volatile_keys: tuple[str, ...] = ("meta",)
    import_roots: tuple[str, ...] = ()  # the `src` setting
    root_name: str = ""  # the project folder's name, in case that it is itself a package


class Step(NamedTuple):
    path: str
    span: Span
    function: str  # "build_payload", "Report.footer" or "<module>"
    note: str


class Exit(NamedTuple):
    """One way out for an unstable value."""

    evidence: str  # "output" or "escape"
    reaches: str  # dotted name of the function in which it gets out: "app.report.write_html"
    phrase: str  # continues the subject: "reaches print()", "is returned by load()"
    trace: tuple[Step, ...]  # from where the value was made to where it got out
    confidence: str = "high"
    doubts: tuple[str, ...] = ()  # sorted names, from rules/doubts.py
    # If it goes through a template: the function that renders that, named as in `reaches`, and
    # the call's arguments, unless the trace shows which one it was in. Exceptions may name these.
    rendered_in: str = ""
    handed: tuple[Step, ...] = ()


class Cause(NamedTuple):
    code: str
    place: Step  # where the remedy belongs
    subject: str  # "order of `{}`", where {} stands for the source text at the place
    remedy: str  # "use dict.fromkeys() or sorted()"
    # Best first, and one for each `reaches` and evidence. Empty for a rule that follows no flow,
    # whose subject then says what is wrong.
    exits: tuple[Exit, ...]
    sortable: bool = False  # the place is an iterable whose items are known to be comparable


def plain_cause(cause: Cause) -> Any:
    return _rebuilt(cause, tuple, tuple, tuple)


def cause_from(plain: Any) -> Cause:
    cause: Cause = _rebuilt(plain, Cause._make, Exit._make, partial(tuple.__new__, Step))
    return cause


def _rebuilt(fields: Any, as_cause: Any, as_exit: Any, as_step: Any) -> Any:
    def way_out(fields: Any) -> Any:
        old = Exit._make(fields)
        trace, handed = tuple(map(as_step, old.trace)), tuple(map(as_step, old.handed))
        return as_exit(old._replace(trace=trace, handed=handed))

    old = Cause._make(fields)
    return as_cause(old._replace(place=as_step(old.place), exits=tuple(map(way_out, old.exits))))
