"""What a Django site's context processors add to each template that is rendered for a request."""

from functools import lru_cache

from detlint.domain.values import ANYTHING
from detlint.ir import nodes as n
from detlint.ir.module import MODULE_BODY, unpack_function
from detlint.ir.walk import texts_among, walk
from detlint.machine.arguments import Call
from detlint.machine.frame import Frame
from detlint.names import index
from detlint.semantics.templating import Variables


def variables(frame: Frame, call: Call) -> Variables:
    """Only those with a label: each one that is given makes the templates' evaluations differ."""
    found: Variables = {}
    for path in frame.ask((index.BINDERS, "TEMPLATES")):
        for dotted in _listed(frame.ask((index.CODE, f"{path}::{MODULE_BODY}"))):
            module, _, name = dotted.rpartition(".")
            symbols = frame.ask((index.IMPORTED, path, 0, module, name))
            for identifier in [each[1] for each in symbols if each[0] in ("function", "decorated")]:
                use = Call(call.node, name, [call.made(ANYTHING)])
                entries = frame.invoke(identifier, use, None).fields
                found |= {k[1:]: call.made(e) for k, e in entries if k[0] == "[" and e.tainted}
    return found


@lru_cache(maxsize=16)
def _listed(settings: bytes) -> tuple[str, ...]:
    tables = [each[2] for each in walk(unpack_function(settings).body) if each[0] == n.DICT]
    return tuple(
        name
        for entries in tables
        for key, names in entries
        if key and key[0] == n.CONSTANT and key[2] == "context_processors"
        for name in texts_among(walk(names))
        if "." in name.strip(".")
    )
