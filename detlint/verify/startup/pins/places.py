"""Finds the line that answers for a call: the nearest one outside the standard library."""

from __future__ import annotations

import os
import sys

from ..exchange import FOLDER
from .shelter import TRUE_BUILTINS

__builtins__ = TRUE_BUILTINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import FrameType

    Place = tuple[str, int]

_OURS, _STANDARD, _IMPORT, _GENERATED, _TEMPLATE, _TEMPLATE_ENGINE, _PROGRAM = range(1, 8)
_LIBRARY = os.path.dirname(os.__file__) + os.sep
# The parts of Jinja that work for a template while it renders, unlike its compiler.
_ENGINE = (
    *(f"/jinja2/{name}.py" for name in ("filters", "runtime", "utils", "async_utils", "sandbox")),
    "/markupsafe/__init__.py",
)
_MAIN = {"-c": "<string>", "-": "<stdin>", "": "<stdin>"}.get(getattr(sys, "argv", [""])[0])
_MAX_CALLERS = 8

_getframe, _getcwd = sys._getframe, os.getcwd
_roles: dict[str, int] = {}
_paths: dict[str, str] = {}


def _role_of_file(name: str) -> int:
    if name.startswith(FOLDER):
        return _OURS
    if name.startswith("<frozen importlib._bootstrap"):
        return _IMPORT
    if name.startswith("<frozen ") or (
        name.startswith(_LIBRARY) and "-packages/" not in name[len(_LIBRARY) :]
    ):
        return _STANDARD
    if name.startswith("<") and name != _MAIN:
        return _GENERATED
    return _TEMPLATE_ENGINE if name.endswith(_ENGINE) else _PROGRAM


def is_standard(name: str) -> bool:
    return _role_of_file(name) in (_STANDARD, _OURS)


def _role(frame: FrameType) -> int:
    name = frame.f_code.co_filename
    is_template = "__jinja_template__" in frame.f_globals
    role = _roles[name] = _TEMPLATE if is_template else _role_of_file(name)
    return role


def answering_frame() -> FrameType:
    """Where the standard library acts on its own, as while it is imported, it answers itself."""
    frame: FrameType | None = _getframe(1)
    engine = standard = None
    while frame is not None:
        role = _roles.get(frame.f_code.co_filename) or _role(frame)
        if role == _PROGRAM:
            return engine or frame
        if role == _TEMPLATE:
            return frame
        if role == _IMPORT:
            standard = standard or frame
            break
        if role == _TEMPLATE_ENGINE:
            engine = engine or frame
        elif role != _OURS:
            standard = standard or frame
        frame = frame.f_back
    return engine or standard or _getframe()


def is_programs(frame: FrameType) -> bool:
    return _roles.get(frame.f_code.co_filename) in (_PROGRAM, _TEMPLATE, _TEMPLATE_ENGINE)


def place_of(frame: FrameType) -> Place:
    name, line = frame.f_code.co_filename, frame.f_lineno or 0
    if _roles.get(name) == _TEMPLATE and "__jinja_template__" in frame.f_globals:
        line = frame.f_globals["__jinja_template__"].get_corresponding_lineno(line)
    return _paths.get(name) or _path(name), line


def _path(name: str) -> str:
    try:
        path = name if name.startswith(("/", "<")) else f"{_getcwd()}/{name}"
    except OSError:  # The working folder is gone.
        path = name
    _paths[name] = path
    return path


def callers(frame: FrameType) -> tuple[Place, ...]:
    found: list[Place] = []
    in_template = _roles.get(frame.f_code.co_filename) == _TEMPLATE
    caller = frame.f_back
    while caller is not None and len(found) < _MAX_CALLERS:
        name = caller.f_code.co_filename
        role = _roles.get(name) or _role(caller)
        if role in (_PROGRAM, _TEMPLATE) and not (in_template and "/jinja2/" in name):
            place = place_of(caller)
            # A comprehension has a frame of its own before 3.12.
            if place != (found[-1] if found else place_of(frame)):
                found.append(place)
        caller = caller.f_back
    return tuple(found)


def allocated_at(traceback: Sequence[Place] | None) -> Place | None:
    """The nearest of the program's places in one of tracemalloc's tracebacks."""
    for name, line in traceback or ():
        role = _roles.get(name) or _role_of_file(name)
        if role in (_PROGRAM, _TEMPLATE_ENGINE) and line:
            return _path(name), line
    return None


def passes_through(module: str, last: FrameType) -> bool:
    frame: FrameType | None = _getframe(1)
    while frame is not None and frame is not last:
        if frame.f_globals.get("__name__") == module:
            return True
        frame = frame.f_back
    return False
