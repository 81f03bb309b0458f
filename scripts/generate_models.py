"""Write detlint/models/generated from the releases in packages.txt. None of their code is run."""

import argparse
import hashlib
import json
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from survey import Survey

from detlint.analysis.deep import run_deep
from detlint.installed.distributions import Sites
from detlint.installed.reader import Reader
from detlint.lower import quick_nodes
from detlint.models.knowledge import GENERATED

RELEASES = Path(__file__).with_name("packages.txt")


def wheel_of(release: str, folder: Path) -> Path:
    name, _, version = release.partition("==")
    start = f"{re.sub(r'[-.]', '_', name)}-{version}-".lower()
    for is_last in (False, True):
        for wheel in sorted(folder.glob("*.whl")):
            if wheel.name.lower().startswith(start):
                return wheel
        if not is_last:
            download = ["pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:"]
            subprocess.run([sys.executable, "-m", *download, "-d", folder, release], check=True)
    raise SystemExit(f"no wheel of {release} in {folder}")


def surveyed(wheel: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    with tempfile.TemporaryDirectory() as site, zipfile.ZipFile(wheel) as archive:
        names = [
            n for n in archive.namelist() if n.endswith((".py", ".pyi")) and "/tests/" not in n
        ]
        archive.extractall(site, names)
        for top in sorted({name.partition("/")[0].partition(".")[0] for name in names}):
            installed = Sites([site]).find(top)
            if (
                installed
                and top.isidentifier()
                and top[0] != "_"
                and top not in sys.stdlib_module_names
            ):
                yield top, run_deep(Survey(Reader(*installed[:3])).answers)


def as_text(release: str, answers: dict[str, Any]) -> str:
    """One fact a line, so that a new release gives a diff that can be read."""
    parts = [f'"release":{json.dumps(release)}']
    for question, found in sorted(answers.items()):
        if isinstance(found, dict):
            lines = [f"{_compact(name)}:{_compact(found[name])}" for name in sorted(found)]
            parts.append(f'"{question}":{{\n' + ",\n".join(lines) + "}")
        else:
            parts.append(f'"{question}":{_compact(found)}')
    return "{" + ",\n".join(parts) + "}\n"


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def write_digest(folder: Path) -> None:
    """Projects' caches go by this one file, which spares reading all the others on every run."""
    content = b"".join(file.read_bytes() for file in sorted(folder.glob("*.json")))
    (folder / "digest.toml").write_text(f'sha256 = "{hashlib.sha256(content).hexdigest()}"\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these packages")
    default = Path(tempfile.gettempdir(), "detlint-model-wheels")
    parser.add_argument("--wheels", type=Path, default=default, help="where downloads are kept")
    parser.add_argument("--output", type=Path, default=GENERATED)
    arguments = parser.parse_args()
    quick_nodes.install()
    arguments.output.mkdir(exist_ok=True)
    for release in RELEASES.read_text().splitlines():
        if release[0] == "#" or (
            arguments.names and release.partition("=")[0] not in arguments.names
        ):
            continue
        started, count = time.process_time(), 0
        for top, answers in surveyed(wheel_of(release, arguments.wheels)):
            file = arguments.output / f"{top}.json"
            file.unlink(missing_ok=True)
            if answers:
                file.write_text(as_text(release, answers), newline="\n")
            count += sum(len(found) for found in answers.values() if isinstance(found, dict))
        print(f"{release}: {count} entries, {time.process_time() - started:.1f} s", flush=True)
    write_digest(arguments.output)


if __name__ == "__main__":
    main()
