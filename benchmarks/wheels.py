"""The Python files of released wheels: downloaded on first use, unzipped, and never run."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import detlint

CACHE_VARIABLE = "DETLINT_BENCHMARK_CACHE"
_PROJECT_MARKERS = ("detlint.toml", "pyproject.toml", ".git")


class BenchmarkError(Exception):
    """Something that the person running the benchmark has to put right."""


def add_cache_option(parser: argparse.ArgumentParser) -> None:
    default = os.environ.get(CACHE_VARIABLE) or Path(tempfile.gettempdir(), "detlint-wheels")
    parser.add_argument(
        "--cache",
        type=Path,
        default=default,
        metavar="FOLDER",
        help=f"where wheels are unpacked (default: ${CACHE_VARIABLE}, or a temporary folder)",
    )


def unpacked(package: str, version: str, cache: Path) -> Path:
    """The folder `<cache>/<package>-<version>`, filled if it does not exist yet."""
    cache = cache.resolve()
    _refuse_enclosing_project(cache)
    folder = cache / f"{package}-{version}".lower()
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        # Renamed into place, so that an interrupted download is not taken for a release.
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            staged = Path(scratch, "sources")
            staged.mkdir()
            with zipfile.ZipFile(_download(f"{package}=={version}", Path(scratch))) as wheel:
                wheel.extractall(staged, [n for n in wheel.namelist() if n.endswith(".py")])
            staged.rename(folder)
    return folder


def lint(folder: Path) -> list[detlint.Finding]:
    """What `detlint .` reports in the folder, with paths relative to it."""
    with _working_folder(folder):
        return detlint.check(["."])


def count_lines(folder: Path) -> int:
    return sum(path.read_bytes().count(b"\n") for path in folder.rglob("*.py") if path.is_file())


def _download(requirement: str, folder: Path) -> Path:
    print(f"downloading {requirement}", file=sys.stderr)
    # Fixed platforms give every machine the same files; a source release would run its setup.py.
    options = ["--only-binary=:all:", "--platform=any", "--platform=manylinux2014_x86_64"]
    options += ["--no-deps", "--ignore-requires-python", "--disable-pip-version-check", "--quiet"]
    done = subprocess.run(
        [sys.executable, "-m", "pip", "download", *options, f"--dest={folder}", "--", requirement],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise BenchmarkError(f"pip could not download a wheel of {requirement}: {reason}")
    return next(folder.glob("*.whl"))


def _refuse_enclosing_project(cache: Path) -> None:
    for folder in (cache, *cache.parents):
        if folder != Path.home() and any((folder / name).exists() for name in _PROJECT_MARKERS):
            raise BenchmarkError(
                f"the cache lies inside the project {folder}, whose files and settings would be "
                "analysed with each wheel; choose another --cache"
            )


@contextlib.contextmanager
def _working_folder(folder: Path) -> Iterator[None]:
    previous = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(previous)
