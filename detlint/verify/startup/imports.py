# mypy: allow-untyped-defs, allow-untyped-calls
"""Acts when the command imports a module, so that we never have to import it ourselves."""

import sys


class _Watcher:
    def __init__(self):
        self.before = {}
        self.after = {}

    def find_spec(self, name, path=None, target=None):
        if name in self.before:
            self.before.pop(name)()
        # Taken out meanwhile, as another finder may ask all finders in its turn.
        act = self.after.pop(name, None)
        if act is None:
            return None
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            specs = (finder.find_spec(name, path, target) for finder in finders)
            spec = next(filter(None, specs), None)
        finally:
            self.after[name] = act
        if spec and hasattr(spec.loader, "exec_module") and hasattr(spec.loader, "__dict__"):
            _call_after_loading(spec.loader, name, act)
        return spec


def _call_after_loading(loader, name, act):
    load = loader.exec_module

    def exec_module(module):
        load(module)
        if module.__name__ == name:
            act(module)

    loader.exec_module = exec_module


_watcher = _Watcher()


def before(name, act):
    """Only for a name that is also given to `after`."""
    _watcher.before[name] = act


def after(name, act):
    """Calls act(module), at once if it is loaded already."""
    if sys.modules.get(name) is not None:
        act(sys.modules[name])
    elif sys.version_info[0] > 2:  # noqa: UP036
        _watcher.after[name] = act
        if _watcher not in sys.meta_path:
            sys.meta_path.insert(0, _watcher)
