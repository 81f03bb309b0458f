"""The catalogue of doubts: the reasons why a finding is less than `high`."""

from typing import Final, NamedTuple


class Doubt(NamedTuple):
    name: str
    weight: int  # 1 or 2 alone makes a finding `medium`; a total of 3 makes it `low`
    summary: str
    advice: str  # how to settle it

    def page(self) -> str:
        level = "`low`" if self.weight >= LOW_WEIGHT else "`medium`, or `low` beside other doubts"
        return f"# {self.name}\n\n{self.summary}. {self.advice}\n\nIt makes a finding {level}.\n"


LOW_WEIGHT: Final = 3

DOUBTS: Final = {
    doubt.name: doubt
    for doubt in (
        Doubt(
            "ends-in-unknown-code",
            2,
            "The value is handed to code that detlint cannot read, which may ignore its order",
            "If that code is harmless, list it under `sanitizers`; if it writes, under `outputs`.",
        ),
    )
}


def main_doubt(names: tuple[str, ...]) -> str:
    return max(names, key=lambda name: DOUBTS[name].weight)
