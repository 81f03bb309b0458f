"""The subject and the remedy of each kind of cause."""

from typing import Final

from detlint.domain import labels
from detlint.domain.labels import Label
from detlint.ir.templates import DJANGO

_BY_CODE: Final = {
    "DET101": ("order of `{}`", "use sorted() on the set"),
    "DET102": ("directory order of `{}`", "wrap it in sorted()"),
    "DET103": ("completion order of `{}`", "sort the results"),
    "DET104": ("order of ties in `{}`", "make the key unique"),
    "DET105": ("insertion order of `{}`", "sort its keys"),
    "DET106": ("row order of `{}`", "add ORDER BY"),
    "DET201": ("random value from `{}`", "draw from a seeded generator"),
    "DET202": ("uuid from `{}`", "derive it with uuid5()"),
    "DET203": ("time from `{}`", "pass it in, or use SOURCE_DATE_EPOCH"),
    "DET204": ("salted hash from `{}`", "use hashlib or zlib.crc32()"),
    "DET205": ("per-process identity from `{}`", "use a name or a counter"),
    "DET206": ("timestamp written by `{}`", "pin mtime or date_time"),
    "DET207": ("machine-specific value from `{}`", "pass it in, or leave it out"),
    "DET302": ("`{}`", "sort it, or compare what is stable"),
}
_BY_DETAIL: Final = {
    labels.IGNORED_SEED: ("random value from `{}`, which ignores the seed,", "pass the seed on"),
    labels.SECRET: ("unpredictable value from `{}`", "leave it out, or allow it if it is a secret"),
    labels.STAMPED: ("time or id that `{}` adds", "give it a fixed one"),
    labels.UNPINNABLE: (
        "time or id that `{}` adds",
        "rewrite it afterwards, or use a plain format",
    ),
    labels.UNSORTED_FORMAT: ("order in which `{}` writes", "use a sorted format, such as Turtle"),
    labels.DEFAULT_REPR: ("address in the default repr of `{}`", "define __repr__"),
    labels.SHARED: ("order of writes by workers from `{}`", "collect their results in order"),
    labels.REGROUPED: ("row order of `{}`", "pass maintain_order=True, or sort by the keys"),
    labels.WALK: ("directory order of `{}`", "sort the list of folders in place"),
    labels.WALKED_NAMES: ("directory order of `{}`", "sort the names in each folder"),
}
_NOTICE_REMEDIES: Final = {
    "DET301": "compare parsed JSON: json.loads(text) == expected",
    "DET303": "use separate processes with different hash seeds, as `detlint verify` does",
    "DET304": "clear the credentials and use a fake or a local server",
}


def describe(code: str, found: list[Label]) -> tuple[str, str]:
    """`found` has the labels that get out, the most telling first."""
    if code == "DET302":
        return (
            ("`{}`", "wrap it in sorted()") if found[0].detail == labels.TABLE else _BY_CODE[code]
        )
    if found[0].level == labels.SCRATCH:
        return "temporary name from `{}`", "show a fixed name or a relative path"
    if {labels.WALK, labels.WALKED_NAMES} <= {label.detail for label in found}:
        return "directory order of `{}`", "sort both lists in place"
    return _BY_DETAIL.get(found[0].detail) or _BY_CODE.get(code) or ("`{}`", "make it stable")


def in_template(code: str, dialect: str) -> str:
    """The remedy for a finding that is placed in a template, if that differs."""
    if code == "DET101":
        return "pass it in sorted" if dialect == DJANGO else "add `| sort`"
    return "sort by something unique, with case_sensitive=true" * (
        code == "DET104" and dialect != DJANGO
    )


def describe_notice(code: str, text: str) -> tuple[str, str]:
    if code == "DET905":
        return f"the analysis of `{{}}` gave up ({text})", "simplify it, and please report this"
    return text, _NOTICE_REMEDIES[code]
