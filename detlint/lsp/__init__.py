"""The language server. Importing this package imports pygls, which is an optional dependency."""

from detlint.lsp.server import serve

__all__ = ["serve"]
