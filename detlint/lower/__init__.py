"""Source text to IR. Importing this package imports libcst, which is slow."""

import libcst as cst

from detlint.ir.module import Module
from detlint.lower.cells import with_cell_outputs
from detlint.lower.lowerer import Lowerer
from detlint.lower.parsing import with_tree


def lower_source(text: str) -> Module:
    """Raises `UnreadableSource` for text that does not parse or is past a limit."""
    return with_cell_outputs(with_tree(text, _lower), text)


def _lower(text: str, tree: cst.Module) -> Module:
    lowerer = Lowerer(text)
    lowerer.run(tree)
    return lowerer.result()
