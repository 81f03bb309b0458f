"""A build hook that compiles the analysis with mypyc, if DETLINT_COMPILE=1."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Where a cold run's time goes. A compiled class can only have compiled subclasses, and mypyc's
# `cached_property` caches nothing, which rules out `solve/rounds.py` and most of `names`.
COMPILED = (
    "domain/*.py", "machine/*.py", "heap/*.py", "engine/*.py", "semantics/*.py", "ir/walk.py",
    "testrules/interpreter.py", "solve/evaluator.py", "solve/solver.py", "names/scopes.py",
    "names/modules.py", "models/tables.py",
)  # fmt: skip
LEFT_OUT = ("__init__", "codec")  # the cache's rows are looser than their annotations
TOOLS = ["mypy>=2.5,<3", "setuptools>=65"]
SETUP = """
from mypyc.build import mypycify
from setuptools import setup

flags = ["--ignore-missing-imports", "--follow-imports=silent"]
extensions = mypycify(
    [*flags, *{files!r}], opt_level="1", debug_level="0", multi_file=True, group_name="detlint"
)
setup(name="detlint", packages=[], ext_modules=extensions)
"""


class CompileHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return TOOLS if _is_wanted() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not _is_wanted() or version == "editable":
            return
        self._scratch = tempfile.TemporaryDirectory(prefix="detlint-compile-")
        folder = Path(self._scratch.name)
        package = shutil.copytree(Path(self.root, "detlint"), folder / "detlint")
        found = sorted(file for pattern in COMPILED for file in package.glob(pattern))
        files = [str(file.relative_to(folder)) for file in found if file.stem not in LEFT_OUT]
        (folder / "setup.py").write_text(SETUP.format(files=files), "utf-8")
        command = [sys.executable, "setup.py", "-q", "build_ext", "-j", "2", "--build-lib", "built"]
        subprocess.run(command, cwd=folder, check=True)
        built = folder / "built"
        for file in sorted(filter(Path.is_file, built.rglob("*"))):
            build_data["force_include"][str(file)] = file.relative_to(built).as_posix()
        build_data.update(pure_python=False, infer_tag=True)


def _is_wanted() -> bool:
    return os.environ.get("DETLINT_COMPILE") == "1"
