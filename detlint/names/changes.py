"""Which questions an edit may have changed the answer to, if it only rebound some names."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Final

from detlint.ir.module import Binding, Outline
from detlint.ir.nodes import TypeRef
from detlint.names import index
from detlint.names.index import Question

_PLAIN: Final = ("def", "variable", "constant", "import")
# Any other kind may go by which files import which.
_BLIND_TO_OTHER_IMPORTS: Final = frozenset(
    {
        *(index.GLOBAL_NAME, index.MODULE_ATTRIBUTE, index.IMPORTED, index.GLOBAL_TYPE),
        *(index.CLASS_FACTS, index.MEMBER, index.INHERITED),
    }
)
_ABOUT_A_WHOLE_CLASS: Final = (index.ATTRIBUTE_NAMES, index.METHODS_STARTING, index.METHODS_UNDER)


def doubts(
    edits: list[tuple[Outline, Outline]], outlines: Iterable[Outline]
) -> Callable[[Question], bool] | None:
    """A test for the questions to ask again. None if that is all of them."""
    names: set[str] = set()
    kinds = {index.REGISTERED, index.DECLARED_AS}
    imports_differ = False
    for old, new in edits:
        if _frame_of(old) != _frame_of(new):
            return None
        scopes = [(old.names, new.names)]
        for key, declared in new.classes.items():
            before = old.classes[key]
            if repr(before) != repr(declared):
                kinds.update(_ABOUT_A_WHOLE_CLASS)
                scopes.append((before.members, declared.members))
                names.update(_differing(before.attributes, declared.attributes))
        for earlier, later in scopes:
            for name in _differing(earlier, later):
                sorts = {binding[0] for binding in (*earlier.get(name, ()), *later.get(name, ()))}
                if not sorts.issubset(_PLAIN):
                    return None
                imports_differ |= "import" in sorts
                names.add(name)
    if any(not names.isdisjoint(_mentioned(outline)) for outline in outlines):
        return None

    def is_doubtful(question: Question) -> bool:
        if question[0] == index.TYPE:
            return not names.isdisjoint(_words(question[2]))
        if imports_differ and question[0] not in _BLIND_TO_OTHER_IMPORTS:
            return True
        return question[-1] in names or question[0] in kinds

    return is_doubtful


def _frame_of(outline: Outline) -> tuple[Any, ...]:
    classes = [
        (key, each.bases, each.decorators, list(each.annotations.items()))
        for key, each in outline.classes.items()
    ]
    return outline.annotations, outline.star_imports, outline.exports, classes


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    # As text, since 1 == 1.0 == True.
    return [name for name in {**old, **new} if repr(old.get(name, 0)) != repr(new.get(name, 0))]


def _mentioned(outline: Outline) -> Iterator[str]:
    """The names on which something of another name depends."""
    written = list(outline.annotations.values())
    yield from _renamed(outline.names)
    for declared in outline.classes.values():
        yield from _renamed(declared.members)
        written += declared.bases
        written += declared.annotations.values()
        written += filter(None, declared.attributes.values())
        written += [(decorator, ()) for decorator in declared.decorators]
    for each in written:
        yield from _words(each)


def _renamed(scope: Mapping[str, tuple[Binding, ...]]) -> Iterator[str]:
    for name, bindings in scope.items():
        for binding in bindings:
            if binding[0] == "alias":
                yield from _words(binding[1])
            elif binding[0] == "import" and binding[3] != name:
                yield binding[3]


def _words(written: TypeRef) -> list[str]:
    words = written[0].split(".")
    for argument in written[1]:
        words += _words(argument)
    return words
