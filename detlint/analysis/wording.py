"""The subject and the remedy of each kind of cause."""

from typing import Final

from detlint.domain import labels
from detlint.domain.labels import Label

_BY_CODE: Final = {
    "DET101": ("order of `{}`", "use dict.fromkeys() or sorted()"),
    "DET102": ("directory order of `{}`", "wrap it in sorted()"),
    "DET103": ("completion order of `{}`", "keep the input order, or sort the results"),
    "DET104": ("order of ties in `{}`", "end the key with something unique"),
    "DET105": ("insertion order of `{}`", "sort its keys"),
    "DET106": ("row order of `{}`", "add ORDER BY"),
    "DET201": (
        "random value from `{}`",
        "draw from a seeded generator, or derive it from the input",
    ),
    "DET202": ("uuid from `{}`", "derive it from the content with uuid5()"),
    "DET203": ("time from `{}`", 'pass it in, honour SOURCE_DATE_EPOCH, or move it under "meta"'),
    "DET204": ("salted hash from `{}`", "use hashlib or zlib.crc32()"),
    "DET205": ("per-process identity from `{}`", "use a name or a counter"),
    "DET206": ("timestamp written by `{}`", "pin it with mtime=0 or a fixed date_time"),
    "DET207": ("machine-specific value from `{}`", "pass it in, or leave it out"),
    "DET302": ("unstable `{}`", "sort it, compare it as a set, or drop the volatile field"),
}
_BY_DETAIL: Final = {
    labels.IGNORED_SEED: ("random value from `{}`, which ignores the seed,", "pass the seed on"),
    labels.DEFAULT_REPR: ("address in the default repr of `{}`", "define __repr__ or show a name"),
    labels.SHARED: (
        "order of writes by workers from `{}`",
        "return results and collect them in order",
    ),
    labels.WALK: ("directory order of `{}`", "sort both lists in place: dirs.sort(), files.sort()"),
}
_NOTICE_REMEDIES: Final = {
    "DET301": "compare parsed JSON: json.loads(text) == expected",
    "DET303": "use separate processes with different hash seeds, as `detlint verify` does",
    "DET304": "clear the credentials and use a fake or a local server",
}


def describe(label: Label) -> tuple[str, str]:
    if label.level == labels.SCRATCH:
        return "temporary name from `{}`", "show a fixed name or a relative path"
    return _BY_DETAIL.get(label.detail) or _BY_CODE.get(label.code) or ("`{}`", "make it stable")


def describe_notice(code: str, text: str) -> tuple[str, str]:
    if code == "DET905":
        return f"the analysis of `{{}}` gave up ({text})", "simplify it, and please report this"
    return text, _NOTICE_REMEDIES[code]
