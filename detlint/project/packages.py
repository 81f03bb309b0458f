"""A project's environment, and the user's cache of what has been read in it."""

import os
import sys
from typing import TYPE_CHECKING, Any, Final

from detlint.config.errors import UsageError
from detlint.config.paths import absolute
from detlint.config.settings import Overrides, Settings
from detlint.installed.distributions import Installed, Sites
from detlint.installed.environment import Environment, environment_at
from detlint.project.cache import Cache, analysis_key, digest

if TYPE_CHECKING:
    from detlint.installed.reader import Reader

_VARIABLES: Final = ("VIRTUAL_ENV", "CONDA_PREFIX")
_USUAL_FOLDERS: Final = (".venv", "venv")


def environment_for(root: str, settings: Settings, overrides: Overrides) -> Environment | None:
    if overrides.no_site_packages:
        return None
    if overrides.python is not None:
        if found := environment_at(os.path.abspath(os.path.expanduser(overrides.python))):
            return found
        raise UsageError(f"--python: {_no_environment(overrides.python)}")
    if settings.python:
        return environment_at(absolute(os.path.expanduser(settings.python), settings.base))
    active = [os.path.abspath(path) for name in _VARIABLES if (path := os.environ.get(name))]
    usual = [os.path.join(each, name) for each in (root, settings.base) for name in _USUAL_FOLDERS]
    if overrides.hook:  # pre-commit activates the environment that it made for detlint
        own = [path for path in active if os.path.realpath(path) == os.path.realpath(sys.prefix)]
        active, usual = [path for path in active if path not in own], usual + own
    return next(filter(None, map(environment_at, (*active, *usual))), None)


def missing_environment(settings: Settings) -> str:
    """Only a warning: settings are shared, and a hook may run before anything is installed."""
    return f"python: {_no_environment(settings.python or '')}; only the shipped models apply"


def _no_environment(path: str) -> str:
    return f"{path!r} is not a Python interpreter or environment with a site-packages folder"


def user_cache_folder() -> str:
    usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA")}
    base = os.environ.get("XDG_CACHE_HOME") or usual.get(sys.platform) or "~/.cache"
    return os.path.join(os.path.expanduser(base), "detlint")


class InstalledPackages:
    def __init__(self, environment: Environment, use_cache: bool) -> None:
        self._sites = Sites(environment.sites, environment.editables)
        self._cache = Cache(user_cache_folder()) if use_cache else None
        self._packages: dict[str, _Package | None] = {}

    def get(self, top: str) -> "_Package | None":
        if top not in self._packages:
            installed = self._sites.find(top)
            self._packages[top] = installed and _Package(installed, self._cache)
        return self._packages[top]

    def save(self) -> None:
        for package in filter(None, self._packages.values()):
            package.save()


class _Package:
    def __init__(self, installed: Installed, cache: Cache | None) -> None:
        self._installed = installed
        self._cache = cache
        release = installed.releases[0] if len(installed.releases) == 1 else ""
        self._key = digest(analysis_key(), installed.contents)
        self._name = f"{installed.top}-{release}-{self._key.hex()[:12]}"
        self.answers = self._saved()
        self._reader: Reader | None = None

    def answer(self, question: str, name: str) -> Any:
        if (question, name) not in self.answers:
            from detlint.installed.reader import Reader

            self._reader = self._reader or Reader(*self._installed[:3])
            self.answers[question, name] = self._reader.answer(question, name)
        return self.answers[question, name]

    def save(self) -> None:
        """Also lets go of the parsed files."""
        if self._reader and self._cache:
            self._cache.write(self._name, self._key, self._saved() | self.answers)
        self._reader = None

    def _saved(self) -> dict[tuple[str, str], Any]:
        saved = self._cache and self._cache.read(self._name, self._key)
        return saved if isinstance(saved, dict) else {}
