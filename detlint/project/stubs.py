"""The project's own `.pyi` files, as annotations on the code that they describe."""

from collections.abc import Mapping
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.module import Class, Function, Module, pack_function

SUFFIX: Final = ".pyi"


class Stubs:
    """The same two modules give the same object, which is how an analysis knows it is unchanged."""

    def __init__(self) -> None:
        self._made: dict[str, tuple[Module | None, Module, Module]] = {}

    def applied(self, modules: Mapping[str, Module]) -> dict[str, Module]:
        result = dict(modules)
        for path in [path for path in modules if path.endswith(SUFFIX)]:
            source, stub = modules.get(path[:-1]), result.pop(path)
            known = self._made.get(path)
            if known is None or known[0] is not source or known[1] is not stub:
                made = _annotated(source, stub) if source else _compiled(stub)
                known = self._made[path] = source, stub, made
            result[path[:-1] if source else path] = known[2]
        return result


def _compiled(stub: Module) -> Module:
    """With no source beside it, each function hands its arguments to unknown code."""
    code = dict(stub.code)
    for key in code:
        function = stub.function(key)
        if "<" in key:  # a module's or class's body, of which nothing ever runs
            declarations = tuple(each for each in function.body if each[0] in (n.ASSIGN, n.RETURN))
            code[key] = pack_function(function._replace(body=declarations))
            continue
        given = tuple((n.LOCAL, each[4], each[0]) for each in function.parameters)
        call = (n.CALL, 0, (n.GLOBAL, 0, "<compiled>"), given[bool(function.owner) :], ())
        code[key] = pack_function(function._replace(body=((n.RETURN, 0, call),)))
    return stub._replace(code=code, comments=())


def _annotated(source: Module, stub: Module) -> Module:
    code = dict(source.code)
    for key in code:
        if "<" not in key and key in stub.code and f"{key}#2" not in stub.code:  # no overload
            code[key] = pack_function(_with_types(source.function(key), stub.function(key)))
    own, declared = source.outline, stub.outline
    types = {n: b for n, b in declared.names.items() if b[0][0] in ("import", "alias")}
    added = {name: bindings for name, bindings in types.items() if name not in own.names}
    outline = own._replace(
        names=own.names | added,
        typing_only=(*own.typing_only, *added),
        annotations=declared.annotations | own.annotations,
        classes={k: _with_attributes(c, declared.classes.get(k)) for k, c in own.classes.items()},
    )
    return source._replace(outline=outline, code=code)


def _with_types(function: Function, stub: Function) -> Function:
    types = {each[0]: each[3] for each in stub.parameters}
    parameters = tuple(
        (name, kind, default, written or types.get(name), site)
        for name, kind, default, written, site in function.parameters
    )
    return function._replace(parameters=parameters, returns=function.returns or stub.returns)


def _with_attributes(own: Class, stub: Class | None) -> Class:
    declared = stub.annotations if stub else {}
    return own._replace(attributes={n: t or declared.get(n) for n, t in own.attributes.items()})
