"""A progress bar that appears only once a run has taken a second."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from detlint.cli.streams import is_terminal
from detlint.project.analyser import Progress
from detlint.project.session import ignore_progress

DELAY_SECONDS: Final = 1.0


class _Bar(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self._state: tuple[str, int, int | None] = ("Reading", 0, None)

    def advance(self, stage: str, done: int, total: int | None) -> None:
        self._state = stage, done, total

    def run(self) -> None:
        if self.finished.wait(DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.progress import Progress as Display

        with Display(
            console=Console(file=sys.stderr),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as display:
            task, shown = None, None
            while True:
                stage, done, total = self._state
                if task is None or shown != (stage, total):
                    if task is not None:
                        display.remove_task(task)
                    task, shown = display.add_task(stage, total=total), (stage, total)
                display.update(task, completed=done, refresh=True)
                if self.finished.wait(0.15):
                    return


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Progress]:
    if quiet or not is_terminal(sys.stderr):
        yield ignore_progress
        return
    bar = _Bar()
    bar.start()
    try:
        yield bar.advance
    finally:
        bar.finished.set()
        bar.join()
