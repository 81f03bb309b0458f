"""`detlint explain`."""

import argparse
import sys
from collections.abc import Sequence

from detlint.cli.streams import is_terminal, write
from detlint.config.errors import UsageError, suggest
from detlint.rules import RULES, Rule
from detlint.rules.doubts import DOUBTS, Doubt


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="detlint explain", description="Describe a rule or a doubt, or list the rules."
    )
    parser.add_argument("code", nargs="?", metavar="CODE", help="a rule's code or name, or a doubt")
    code = parser.parse_args(argv).code
    if code is None:
        write(sys.stdout, "".join(map(_row, RULES.values())))
    elif is_terminal(sys.stdout):
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(_entry(code).page()))
    else:
        write(sys.stdout, _entry(code).page())
    return 0


def _row(rule: Rule) -> str:
    return f"{rule.code}  {rule.name:<20} {rule.summary}{' (opt-in)' * rule.opt_in}\n"


def _entry(word: str) -> Rule | Doubt:
    known: dict[str, Rule | Doubt] = {**RULES, **{r.name: r for r in RULES.values()}, **DOUBTS}
    if rule := known.get(word.upper()) or known.get(word.lower()):
        return rule
    raise UsageError(f"unknown rule {word!r}; {suggest(word, known)}")
