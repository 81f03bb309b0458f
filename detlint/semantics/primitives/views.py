"""Django's class-based views and inclusion tags, whose templates Django itself renders."""

from typing import Final

from detlint.domain import values as v
from detlint.domain.labels import ORDER_CODES, doubted
from detlint.domain.values import ANYTHING, Value
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, DECORATION
from detlint.ir.nodes import Node
from detlint.ir.templates import TEMPLATES_NAMED
from detlint.ir.walk import name_of, walk
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.names import index
from detlint.rules.doubts import RENDERED
from detlint.semantics import outputs, rendering
from detlint.semantics.registry import primitive

_NAMING: Final = ("template_name", "model", "queryset")


@primitive("render-view")
def _render_view(frame: Frame, call: Call, model: Model) -> Value:
    """At the end of a view's body. Its context is put together as the generic views do it."""
    owner = frame.identifier.removesuffix(CLASS_BODY)
    name = _setting(frame, owner, "template_name") or _default_template(frame, owner)
    if name is None:
        return ANYTHING
    naming = (e[3] for key in _NAMING for e in frame.function.body if _sets(e, key))
    node = next(naming, call.node)
    view = Argument(v.reference(v.INSTANCE, owner), (n.OPAQUE, node[1]))
    page = Call(node, "as_view", [Argument(name, view.node)])
    page.keywords["view"] = view
    if extra := (frame.exit_env or {}).get("extra_context"):
        page.arguments.append(page.made(extra))
    rows = frame.call_special(view, "get_queryset")
    if rows is not None:
        alias = (_setting(frame, owner, "context_object_name") or ANYTHING).constant
        for key in ("object_list", alias if type(alias) is str else f"{_model(frame, owner)}_list"):
            page.keywords[key] = page.made(rows)
    request = Call(node, "get_context_data", [])
    request.star_keywords = request.made(v.make(v.DICT, item=ANYTHING))
    if context := frame.call_special(view, request.name, call=request):
        page.arguments.append(page.made(context))
    return _render(frame, page, model)


def _render(frame: Frame, page: Call, model: Model) -> Value:
    renderer = model._replace(does="render-template")
    return frame.apply_model(renderer, page) if page.arguments[1:] or page.keywords else ANYTHING


def _sets(statement: Node, name: str) -> bool:
    return bool(statement[0] == n.ASSIGN and statement[3] and name_of(statement[2][0]) == name)


def _written(frame: Frame, owner: str, name: str) -> Node | None:
    """What the class, or the nearest of its bases, gives to this variable."""
    for each in frame.ask((index.CLASS_FACTS, owner))[0]:
        body = frame.world.function(each + CLASS_BODY)
        for statement in body.body if body else ():
            if _sets(statement, name):
                given: Node = statement[3]
                return given
    return None


def _setting(frame: Frame, owner: str, name: str) -> Value | None:
    node = _written(frame, owner, name)
    is_text = node and node[0] == n.CONSTANT and type(node[2]) is str
    return v.constant_value(node[2]) if node and is_text else None


def _model(frame: Frame, owner: str) -> str:
    """Its name in lower case, from `model = Book` or `queryset = Book.objects.all()`."""
    node = _written(frame, owner, "model")
    if node is None:
        query = _written(frame, owner, "queryset") or ()
        managers = [e for e in walk(query) if e[0] == n.ATTRIBUTE and e[3] == "objects"]
        node = managers[0][2] if managers else None
    name = node and (node[3] if node[0] == n.ATTRIBUTE else name_of(node))
    return str(name or "").lower()


def _default_template(frame: Frame, owner: str) -> Value | None:
    """A generic view names it after its model. The folder is left to the search."""
    bases = map(frame.models.canonical, frame.ask((index.CLASS_FACTS, owner))[1])
    page = next(filter(None, [frame.models.calls.get(f"{base}.<page>") for base in bases]), None)
    if page is None or _written(frame, owner, "template_name") or not _model(frame, owner):
        return None
    suffix = _setting(frame, owner, "template_name_suffix")
    name = f"{_model(frame, owner)}{suffix.constant if suffix else page.option}.html"
    return v.constant_value(name) if frame.ask((TEMPLATES_NAMED, name, frame.path, "")) else None


@primitive("show-later")
def _show_later(frame: Frame, call: Call, model: Model) -> Value:
    """Django puts the argument on some page: a form's choices, or a message for the user."""
    if shown := call.role(model, "shown"):
        labels = rendering.render(frame, shown, rendering.DATA)
        labels = doubted(tuple([each for each in labels if each.code in ORDER_CODES]), RENDERED)
        outputs.emit(frame, model.output, labels, call.node, "is put on a page", ordered=False)
    return ANYTHING


@primitive("inclusion-tag")
def _inclusion_tag(frame: Frame, call: Call, model: Model) -> Value:
    """A decorator: what the function returns is the context of the template that it names."""
    name = call.role(model, "name")
    if name is None or not frame.identifier.endswith(DECORATION):
        return ANYTHING
    use = Call(call.node, frame.key.removesuffix(DECORATION).rpartition(".")[2], [])
    use.star_keywords = call.made(v.make(v.DICT, item=ANYTHING))
    context = frame.invoke(frame.identifier.removesuffix(DECORATION), use, None)
    _render(frame, Call(call.node, call.name, [name, call.made(context)]), model)
    return ANYTHING
