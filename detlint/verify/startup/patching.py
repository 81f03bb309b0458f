# mypy: allow-untyped-defs, allow-untyped-calls
"""Replaces built-in functions and methods so that little but their results gives it away."""

import gc
import os
import sys

# The import system must see true file times, or it would distrust every cached .pyc.
_LEFT_ALONE = ("posix", "importlib._bootstrap", "_frozen_importlib", "zipimport", "_detlint")
# Their classes hold os and time functions as attributes.
_HOLDERS = ("glob", "logging", "pathlib")
_CAPABILITIES = ("supports_fd", "supports_dir_fd", "supports_follow_symlinks")


class Builtin(object):  # noqa: UP004
    """Like a C function, and unlike a Python one, this does not bind as a class attribute."""

    def __init__(self, module, original, call):
        self.__module__ = module.__name__
        self.__name__ = self.__qualname__ = original.__name__
        self.__doc__ = original.__doc__
        self.__wrapped__ = original
        self._call = self._own_call = call

    def __call__(self, *args, **kwargs):
        return self._call(*args, **kwargs)

    def __reduce__(self):
        return self.__name__

    def __repr__(self):
        return repr(self.__wrapped__)


class Patches:
    """The replacements that make up one factor."""

    def __init__(self, on_first_use):
        self._on_first_use = on_first_use
        self._functions = []
        self._methods = []

    def note_use(self):
        notify, self._on_first_use = self._on_first_use, None
        if notify:
            notify()

    def function(self, module, name, wrap):
        """Replace module.name, where this Python has it, by wrap(the original)."""
        original = getattr(module, name, None)
        if original is None or not hasattr(original, "__name__"):
            return
        replacement = Builtin(module, original, wrap(original))
        setattr(module, name, replacement)
        self._functions.append((module, name, original, replacement))
        for capability in _CAPABILITIES:
            if original in getattr(os, capability, ()):
                getattr(os, capability).add(replacement)

    def method(self, cls, name, replacement):
        """Change a C type in place: a subclass would show in type(), repr() and pickles."""
        self._methods.append((cls, name, vars(cls)[name], replacement))
        set_on_type(cls, name, replacement)

    def undo(self):
        for module, name, original, replacement in self._functions:
            setattr(module, name, original)
            replacement._call = original
        for cls, name, original, _ in self._methods:
            set_on_type(cls, name, original)

    def redo(self):
        for module, name, _, replacement in self._functions:
            setattr(module, name, replacement)
            replacement._call = replacement._own_call
        for cls, name, _, replacement in self._methods:
            set_on_type(cls, name, replacement)


def reach_loaded_modules(all_patches):
    """A .pth file may have loaded modules that took the originals before we came."""
    replacements = {
        id(old): new for patches in all_patches for _, _, old, new in patches._functions
    }
    for module_name, module in list(sys.modules.items()):
        if type(module) is not type(sys) or module_name.startswith(_LEFT_ALONE):
            continue
        members = list(vars(module).values()) if module_name.startswith(_HOLDERS) else []
        for owner in [module] + [value for value in members if isinstance(value, type)]:
            for name, value in list(vars(owner).items()):
                function = value.__func__ if type(value) is staticmethod else value
                if id(function) in replacements:
                    setattr(owner, name, replacements[id(function)])


def set_on_type(cls, name, value):
    try:
        setattr(cls, name, value)
    except TypeError:
        gc.get_referents(vars(cls))[0][name] = value
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
