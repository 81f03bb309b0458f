"""What a cell showed when the notebook was saved, as far as that speaks against a finding."""

import re
from typing import Any, Final

from detlint.ir.module import SHOWED_INTS, SHOWED_NOTHING

_WORD: Final = re.compile(r"[^\W\d]\w*")
_FRACTION_OR_TEXT: Final = re.compile(r"""\d\.\d|['"]""")
_TIMING: Final = re.compile(r"^(CPU times|Wall time): .*", re.MULTILINE)  # from `%time`
_LONGEST: Final = 20_000  # characters


def shown_by(cell: dict[str, Any], source: str) -> str:
    """Empty if it was not run, or showed anything else."""
    outputs = cell.get("outputs")
    if not (cell.get("execution_count") and isinstance(outputs, list)):
        return ""
    texts = [_text(each) for each in outputs]
    if None in texts:
        return ""
    text = _TIMING.sub("", "".join(filter(None, texts)))
    if not text.strip():
        return SHOWED_NOTHING
    if len(text) > _LONGEST or _FRACTION_OR_TEXT.search(text) or not re.search(r"\d", text):
        return ""
    # Any word must be a caption that the cell prints, and not an item that it lists.
    lines = [line for line in source.splitlines() if "print(" in line]
    captions = {word for line in lines for word in _WORD.findall(line.partition("{")[0])}
    return SHOWED_INTS if captions.issuperset(_WORD.findall(text)) else ""


def _text(output: Any) -> str | None:
    """None if it is more than text."""
    if not isinstance(output, dict):
        return None
    if output.get("output_type") == "error" or output.get("name") == "stderr":
        return ""
    data = output.get("data", {"text/plain": output.get("text")})
    text = data.get("text/plain") if isinstance(data, dict) and len(data) == 1 else None
    parts = text if isinstance(text, list) else [text]
    return "".join(map(str, parts)) if all(isinstance(each, str) for each in parts) else None
