"""Measure detlint's time and memory beside flake8's, on copies of released wheels.

Needs the extra `benchmark`. Times are wall times, and medians of --runs rounds in which the tools
take turns. Memory is the sum over the process tree, sampled in a run of its own. The exit status is
1 if outputs that must be identical differ.
"""

import argparse
import compileall
import contextlib
import json
import platform
import sys
import tempfile
from collections.abc import Iterator
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from statistics import median

from speed_runs import DETLINT, FLAKE8, commit, copy_of, run, run_cold
from speed_server import measure_server
from wheels import BenchmarkError, add_cache_option, count_lines

import detlint
from detlint.project.processes import available_cores

PARTS = ("times", "since", "memory", "server", "identical", "cores", "scale", "wheels")
# Together, ten times as many lines as Django.
LARGE = """
    cirq-core==0.14.0 datasets==4.7.0 django==5.0 dvc==2.7.4 farm-haystack==1.7.0 fonttools==4.39.0
    multiqc==1.18 networkx==3.2 pydantic==2.13.0 pygments==2.15.0 pyinstaller==6.1.0 pylint==3.2.7
    setuptools==60.4.0 sphinx==4.3.0 sqlfluff==4.3.0 sqlglot==25.4.0 xarray==2023.8.0
"""
# It has a finding, so that a run that overlooked the edit cannot pass for a fast one.
ADDED_FUNCTION = b"""

def added_by_the_benchmark():
    print(list({"added", "by", "the", "benchmark"}))
"""
MEGABYTE = 10**6


class Benchmark:
    """Each part prints its figures. What several of them need is measured once."""

    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments = arguments
        self.scratch = scratch
        self.project = copy_of([arguments.wheel], arguments.cache, scratch / "project")
        self.lines = count_lines(self.project)
        self.flake8_seconds: list[float] = []
        self.cold_seconds: list[float] = []
        self.outputs_differ = False

    def times(self) -> None:
        unchanged, edited = [], []
        for _ in range(self.arguments.runs):
            self.flake8_seconds.append(run(FLAKE8, self.project).seconds)
            cold = run_cold(self.project)
            self.cold_seconds.append(cold.seconds)
            unchanged.append(run(DETLINT, self.project).seconds)
            with self._function_added():
                warm = run(DETLINT, self.project)
            if b"added_by_the_benchmark" not in warm.output:
                raise BenchmarkError("the function that was added got no finding")
            edited.append(warm.seconds)
        print(f"flake8: {_spread(self.flake8_seconds)}")
        self._print_ratio("cold", self.cold_seconds)
        self._print_ratio(f"after adding a function to {self.arguments.edit}", edited)
        self._print_ratio("unchanged", unchanged)
        print(f"findings: {_findings(cold.output)}")

    def since(self) -> None:
        """Each round commits twice, so that neither side of the comparison is in the cache."""
        self._time_flake8()
        project = copy_of([self.arguments.wheel], self.arguments.cache, self.scratch / "repository")
        file = project / self._file(self.arguments.edit).relative_to(self.project)
        commit(project)
        run(DETLINT, project)
        seconds = []
        for number in range(self.arguments.runs):
            file.write_bytes(file.read_bytes() + b"\n\ndef earlier_%d():\n    pass\n" % number)
            commit(project)
            name = b"added_%d" % number
            file.write_bytes(file.read_bytes() + ADDED_FUNCTION.replace(b"added_by", name))
            commit(project)
            done = run([*DETLINT, "--since", "HEAD~1"], project)
            functions = [f["function"] for f in json.loads(done.output)["data"]["findings"]]
            if functions != [f"added_{number}_the_benchmark"]:
                raise BenchmarkError(f"--since found {functions}, not just the added function")
            seconds.append(done.seconds)
        self._print_ratio("--since, for a commit that adds a function", seconds)

    def memory(self) -> None:
        peak = self._peak_bytes / MEGABYTE
        print(f"peak memory, cold: {peak:.0f} MB")

    def server(self) -> None:
        file = self._file(self.arguments.open)
        self._time_flake8()
        run(DETLINT, self.project)
        found = measure_server(self.project, file, self.arguments.edits)
        lines = file.read_bytes().count(b"\n")
        print(
            f"server: {len(found.harmless)} functions of {self.arguments.open} ({lines:,} lines); "
            f"first diagnostics after {found.first:.2f} s with a warm cache; "
            f"{found.resident_bytes / MEGABYTE:.0f} MB at the end"
        )
        self._print_ratio("server, a harmless edit", found.harmless)
        title = f"server, an edit that prints a set ({found.flagged} flagged)"
        self._print_ratio(title, found.unstable)

    def identical(self) -> None:
        project = self.project
        outputs = {f"cold, --jobs {n}": run_cold(project, "--jobs", n).output for n in "124"}
        outputs["unchanged"] = run(DETLINT, project).output
        with self._function_added():
            edited = {"warm": run(DETLINT, project).output}
            edited["cold"] = run([*DETLINT, "--no-cache"], project).output
        outputs["warm, after undoing an edit"] = run(DETLINT, project).output
        for title, compared in (("output", outputs), ("output after an edit", edited)):
            groups: dict[bytes, list[str]] = {}
            for name, output in compared.items():
                groups.setdefault(output, []).append(name)
            self.outputs_differ |= len(groups) > 1
            listed = " | ".join("; ".join(names) for names in groups.values())
            print(f"{title}: {'DIFFERS' if len(groups) > 1 else 'identical'} ({listed})")

    def cores(self) -> None:
        """The serial share is what Amdahl's law makes of the time that cores stood idle."""
        cores, alone, shared = available_cores(), [], []
        for _ in range(self.arguments.runs):
            alone.append(run_cold(self.project, "--jobs", "1"))
            shared.append(run_cold(self.project))
        for title, runs in (("one job", alone), ("a job a core", shared)):
            cpu = median(each.cpu_seconds for each in runs)
            print(f"cold, {title}: {_spread([each.seconds for each in runs])}, CPU {cpu:.1f} s")
        if cores > 1:
            idle = median(cores * each.seconds / each.cpu_seconds - 1 for each in shared)
            print(f"serial share of the CPU: {idle / (cores - 1):.0%}")

    def scale(self) -> None:
        self.cold_seconds = self.cold_seconds or self._repeat(lambda: run_cold(self.project))
        releases = self.arguments.large
        large = copy_of(releases, self.arguments.cache, self.scratch / "large")
        lines = count_lines(large)
        size = lines / self.lines
        print(f"large project: {len(releases)} wheels, {lines:,} lines, {size:.1f} times as many")
        cold = run_cold(large)
        growth = cold.seconds / median(self.cold_seconds) / size
        print(f"large, cold: {cold.seconds:.1f} s, per line {growth:.2f}")
        print(f"large, findings: {_findings(cold.output)}")
        peak = run_cold(large, watch_memory=True).peak_bytes
        growth = peak / self._peak_bytes / size
        print(f"large, peak memory: {peak / MEGABYTE:.0f} MB, per line {growth:.2f}")

    def wheels(self) -> None:
        """Those of the large project, each by itself."""
        self.cold_seconds = self.cold_seconds or self._repeat(lambda: run_cold(self.project))
        for release in self.arguments.large:
            project = copy_of([release], self.arguments.cache, self.scratch / release)
            seconds, size = run_cold(project).seconds, count_lines(project) / self.lines
            growth = seconds / median(self.cold_seconds) / size
            print(f"{release}, cold: {seconds:.1f} s, per line {growth:.2f}")

    @cached_property
    def _peak_bytes(self) -> int:
        return run_cold(self.project, watch_memory=True).peak_bytes

    def _time_flake8(self) -> None:
        if not self.flake8_seconds:
            self.flake8_seconds = self._repeat(lambda: run(FLAKE8, self.project))
            print(f"flake8: {_spread(self.flake8_seconds)}")

    def _repeat(self, once) -> list[float]:
        return [once().seconds for _ in range(self.arguments.runs)]

    def _file(self, name: str) -> Path:
        if not (file := self.project / name).is_file():
            raise BenchmarkError(
                f"{self.arguments.wheel} has no file {name}; see --edit and --open"
            )
        return file

    @contextlib.contextmanager
    def _function_added(self) -> Iterator[None]:
        file = self._file(self.arguments.edit)
        original = file.read_bytes()
        file.write_bytes(original + ADDED_FUNCTION)
        yield
        file.write_bytes(original)

    def _print_ratio(self, title: str, seconds: list[float]) -> None:
        ratio = median(seconds) / median(self.flake8_seconds)
        print(f"{title}: {_spread(seconds)}, {ratio:.3f} of flake8")


def _spread(seconds: list[float]) -> str:
    return f"{median(seconds):.3f} s ({min(seconds):.3f} to {max(seconds):.3f})"


def _findings(output: bytes) -> str:
    """Giving up on code would be a way to be fast, so that is counted too."""
    codes = [finding["code"] for finding in json.loads(output)["data"]["findings"]]
    skipped = codes.count("DET901") + codes.count("DET905")
    return f"{len(codes) - skipped}, and {skipped} files or functions not analysed"


def _parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
    add("--runs", type=int, default=3, metavar="N", help="rounds of timing (default: 3)")
    add("--edits", type=int, default=21, metavar="N", help="functions edited in the server (21)")
    add("--wheel", default="django==5.0", metavar="NAME==VERSION", help="default: %(default)s")
    add("--edit", default="django/db/models/query.py", metavar="FILE", help="gets a new function")
    add("--open", default="django/db/models/options.py", metavar="FILE", help="for the server")
    add(
        "--large",
        nargs="+",
        default=LARGE.split(),
        metavar="NAME==VERSION",
        help="for scale, wheels",
    )
    add_cache_option(parser)
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"unknown part {unknown[0]!r}; the parts are {', '.join(PARTS)}")
    if min(arguments.runs, arguments.edits) < 1:
        parser.error("--runs and --edits must be at least 1")
    return arguments


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    arguments = _parse_arguments(parser)
    sys.stdout.reconfigure(line_buffering=True)
    # As pip does for flake8. An editable install may have been told to write no bytecode.
    compileall.compile_dir(Path(detlint.__file__).parent, quiet=2)
    try:
        with tempfile.TemporaryDirectory(prefix="detlint-speed-") as scratch:
            benchmark = Benchmark(arguments, Path(scratch).resolve())
            tools = ", ".join(f"{name} {version(name)}" for name in ("detlint", "libcst", "flake8"))
            print(
                f"{arguments.wheel}, {benchmark.lines:,} lines; {tools}, Python "
                f"{platform.python_version()}; {platform.system()} {platform.machine()}, "
                f"{available_cores()} cores"
            )
            for part in PARTS:
                if part in (arguments.parts or PARTS):
                    getattr(benchmark, part)()
    except (BenchmarkError, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    return int(benchmark.outputs_differ)


if __name__ == "__main__":
    sys.exit(main())
