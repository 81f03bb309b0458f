"""Keeping text from checked code inert."""


def printable(text: str) -> str:
    """Spell out control characters, line breaks, direction marks and lone surrogates."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
