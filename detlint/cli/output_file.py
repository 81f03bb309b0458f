"""`--output-file`."""

import os

from detlint.config.errors import UsageError
from detlint.config.files import OWN_FILE, PYPROJECT
from detlint.project.atomic import rewrite_users_file
from detlint.project.file_kinds import is_python


def check_output_file(path: str) -> None:
    """Before the run. `--output-file *.py` must not cost its first file."""
    if not os.path.basename(path) or os.path.isdir(path):
        raise UsageError(f"--output-file: expected the name of a file, not {path!r}")
    is_input = os.path.basename(path) in (OWN_FILE, PYPROJECT) or is_python(path)
    if is_input and os.path.isfile(path):
        raise UsageError(f"--output-file: {path} is code or settings, and is left as it is")


def write_output_file(path: str, content: str | bytes) -> None:
    data = content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace")
    try:
        if path.startswith(("/dev/std", "/dev/fd/")) or (
            os.path.exists(path) and not os.path.isfile(path)
        ):
            with open(path, "ab") as stream:  # a device or a pipe is not to be replaced
                stream.write(data)
        else:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            rewrite_users_file(path, data)
    except OSError as error:
        raise UsageError(f"--output-file: cannot write {path}: {error.strerror}") from None
