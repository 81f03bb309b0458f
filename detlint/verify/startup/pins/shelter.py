"""The built-ins as they were at the start, before we or the command's tests replaced any.

A module that binds `__builtins__` to this has its functions look them up here.
"""

from __future__ import annotations

import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TRUE_BUILTINS: Any = dict(vars(builtins))
