"""What a run has to say beside its findings."""

from detlint.project.packages import environment_for, missing_environment
from detlint.project.session import Session


class Warnings:
    def __init__(self) -> None:
        self._about_files: list[str] = []
        self._unmatched: dict[str | None, dict[str, str]] = {}  # by settings file

    def note_listing(self, session: Session) -> None:
        self._about_files += session.listing.warnings
        for each in session.project.members or [session.project]:
            is_wanted = each.settings.python and not each.overrides.no_site_packages
            if is_wanted and not environment_for(each.root, each.settings, each.overrides):
                self._about_files.append(missing_environment(each.settings))

    def note_analysis(self, session: Session) -> None:
        # Nested projects may share their settings, and a name need only match in one of them.
        own = session.unmatched_names()
        earlier = self._unmatched.setdefault(session.project.settings.file, own)
        for name in earlier.keys() - own.keys():
            del earlier[name]

    def all(self) -> list[str]:
        about_names = [text for names in self._unmatched.values() for text in names.values()]
        return list(dict.fromkeys([*self._about_files, *about_names]))
