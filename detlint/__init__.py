"""Find the Python code whose output changes from run to run."""

# This module imports nothing, not even typing: under `python -m detlint` it runs while the folder
# being checked is still on sys.path, where a file may bear the name of any standard module.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from detlint.project.api import check
    from detlint.report.finding import Finding

__all__ = ["Finding", "check"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'detlint' has no attribute {name!r}")
    from detlint.project import api

    return getattr(api, name)
