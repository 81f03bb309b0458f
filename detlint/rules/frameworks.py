"""The frameworks whose stored state is an output, from frameworks.toml."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import tomli

from detlint.rules.doubts import NEWER_SORTS


class Framework(NamedTuple):
    group: str
    phrase: str
    remedies: dict[str, str]  # by rule
    sorts_declarations: bool  # in its newer versions


@cache
def frameworks() -> dict[str, Framework]:
    entries = tomli.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {
        name: Framework(
            entry["group"],
            entry["phrase"],
            {code: text for codes, text in entry["remedies"].items() for code in codes.split()},
            entry.get("sorts_declarations", False),
        )
        for name, entry in entries.items()
    }


def remedy_at(sink_kind: str, code: str) -> str | None:
    framework = frameworks().get(sink_kind)
    return None if framework is None else framework.remedies.get(code)


def doubt_on_order_at(sink_kind: str) -> int:
    framework = frameworks().get(sink_kind)
    return NEWER_SORTS if framework is not None and framework.sorts_declarations else 0
