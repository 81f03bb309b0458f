"""What reading an environment costs, on a project that uses pandas, SQLAlchemy and Django."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from speed_runs import DETLINT, copy_of, run
from wheels import add_cache_option

PROJECT = ("django-filter==26.2", "django-pandas==0.6.7", "sqlalchemy-utils==0.43.0")
INSTALLED = ("django==5.2.20", "pandas==3.1.2", "sqlalchemy==2.1.10")


def installed(cache: Path) -> Path:
    site = cache.resolve() / "-".join(INSTALLED).replace("==", "-") / "site-packages"
    if not site.is_dir():
        options = ["--quiet", "--no-deps", "--no-compile", "--only-binary", ":all:"]
        pip = [sys.executable, "-m", "pip", "install", *options, "--target", str(site)]
        subprocess.run([*pip, *INSTALLED], check=True)
    return site


def measured(project: Path, flags: list[str], *forgotten: Path) -> tuple[float, bytes]:
    """CPU seconds, those of the workers included, and the output."""
    for folder in forgotten:
        shutil.rmtree(folder, ignore_errors=True)
    before = os.times()
    output = run([*DETLINT, *flags], project).output
    return sum(os.times()[2:4]) - sum(before[2:4]), output


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of which the least counts")
    add_cache_option(parser)
    arguments = parser.parse_args()
    reading, plain = ["--python", str(installed(arguments.cache))], ["--no-site-packages"]
    with tempfile.TemporaryDirectory() as scratch:
        project = copy_of(PROJECT, arguments.cache, Path(scratch, "project"))
        users, own = Path(scratch, "cache"), project / ".detlint_cache"
        os.environ["XDG_CACHE_HOME"] = str(users)
        rounds = [
            [
                measured(project, plain, own),
                measured(project, plain),
                measured(project, reading, own, users),
                measured(project, reading, own),
                measured(project, reading),
            ]
            for _ in range(arguments.runs)
        ]
    cold, unchanged, first, later, idle = (min(each)[0] for each in zip(*rounds, strict=True))
    print(f"{'CPU seconds':<36}{'without':>8}{'with':>8}{'added':>8}")
    for title, without, with_ in (
        ("first time", cold, first),
        ("the user's cache filled", cold, later),
        ("nothing changed", unchanged, idle),
    ):
        print(f"{title:<36}{without:8.2f}{with_:8.2f}{with_ - without:8.2f}")
    is_same = len({output for each in rounds for _, output in each[2:]}) == 1
    print("The output is the same whatever is cached." if is_same else "THE OUTPUT DIFFERS.")
    return int(not is_same)


if __name__ == "__main__":
    sys.exit(main())
