"""The flags that `check` and `allow` share: which rules, which settings, and how to run."""

import argparse
from collections.abc import Callable

from detlint.causes import CONFIDENCE
from detlint.config.errors import UsageError
from detlint.config.settings import EVIDENCE, Overrides, Selection, check_selector
from detlint.project.run import Request


def _comma_separated(check: Callable[[str], str]) -> Callable[[str], list[str]]:
    def read(value: str) -> list[str]:
        try:
            if items := [check(item.strip()) for item in value.split(",") if item.strip()]:
                return items
        except UsageError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        raise argparse.ArgumentTypeError("the list is empty")

    return read


def _pattern(value: str) -> str:
    from detlint.config.validate import check_pattern

    return check_pattern(value)


def _output(value: str) -> str:
    from detlint.config.validate import check_output

    return str(check_output(value))


def _jobs(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {value!r}")
    return int(value)


def add_shared_flags(parser: argparse.ArgumentParser) -> None:
    rules = parser.add_argument_group("rules and settings")
    for flag, meaning in (
        ("--select", "report only these codes or prefixes, separated by commas"),
        ("--extend-select", "report these as well"),
        ("--ignore", "do not report these"),
    ):
        codes = _comma_separated(check_selector)
        rules.add_argument(flag, metavar="CODES", type=codes, action="extend", help=meaning)
    rules.add_argument(
        "--exclude",
        metavar="PATTERNS",
        type=_comma_separated(_pattern),
        action="extend",
        help="leave out these paths as well",
    )
    rules.add_argument(
        "--extend-outputs",
        metavar="NAMES",
        type=_comma_separated(_output),
        action="extend",
        help="count these groups, such as logging, or dotted functions as output too",
    )
    rules.add_argument(
        "--evidence",
        choices=EVIDENCE,
        help="'output' keeps only findings traced to an output (default: escape, which keeps all)",
    )
    rules.add_argument(
        "--confidence", choices=CONFIDENCE, help="the lowest level to report (default: medium)"
    )
    source = rules.add_mutually_exclusive_group()
    source.add_argument("--config", metavar="FILE", help="take the settings from this file")
    source.add_argument("--isolated", action="store_true", help="read no settings file")
    packages = rules.add_mutually_exclusive_group()
    packages.add_argument(
        "--python",
        metavar="PATH",
        help="the interpreter or environment to read (default: the active one, or .venv)",
    )
    packages.add_argument(
        "--no-site-packages", action="store_true", help="read no installed packages"
    )
    running = parser.add_argument_group("running")
    running.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    running.add_argument(
        "--jobs", metavar="N", type=_jobs, help="processes to use at most (default: one a core)"
    )
    running.add_argument("-q", "--quiet", action="store_true", help="no progress and no summary")


def request_from(arguments: argparse.Namespace, paths: list[str]) -> Request:
    selection = Selection(
        None if arguments.select is None else tuple(arguments.select),
        tuple(arguments.extend_select or ()),
        tuple(arguments.ignore or ()),
    )
    overrides = Overrides(
        arguments.config,
        arguments.isolated,
        selection,
        arguments.evidence,
        tuple(arguments.exclude or ()),
        arguments.confidence,
        outputs=tuple(arguments.extend_outputs or ()),
        python=arguments.python,
        no_site_packages=arguments.no_site_packages,
    )
    return Request(paths, overrides, use_cache=not arguments.no_cache, jobs=arguments.jobs)
