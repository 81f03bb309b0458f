"""How libcst's operator classes are spelt."""

from typing import Final

import libcst as cst

_ARITHMETIC: Final = {
    "Add": "+",
    "Subtract": "-",
    "Multiply": "*",
    "MatrixMultiply": "@",
    "Divide": "/",
    "FloorDivide": "//",
    "Modulo": "%",
    "Power": "**",
    "LeftShift": "<<",
    "RightShift": ">>",
    "BitAnd": "&",
    "BitOr": "|",
    "BitXor": "^",
}

# An augmented assignment's operator is given without its "=".
SPELLING: Final[dict[type, str]] = {
    **{getattr(cst, name): symbol for name, symbol in _ARITHMETIC.items()},
    **{getattr(cst, f"{name}Assign"): symbol for name, symbol in _ARITHMETIC.items()},
    cst.And: "and",
    cst.Or: "or",
    cst.Not: "not",
    cst.Minus: "-",
    cst.Plus: "+",
    cst.BitInvert: "~",
    cst.Equal: "==",
    cst.NotEqual: "!=",
    cst.LessThan: "<",
    cst.LessThanEqual: "<=",
    cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=",
    cst.In: "in",
    cst.NotIn: "not in",
    cst.Is: "is",
    cst.IsNot: "is not",
}
