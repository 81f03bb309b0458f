"""Django's class-based views and inclusion tags, whose templates Django itself renders."""

from detlint.domain import values as v
from detlint.domain.values import ANYTHING, Value
from detlint.ir import nodes as n
from detlint.ir.module import CLASS_BODY, DECORATION
from detlint.ir.nodes import Node
from detlint.ir.walk import name_of
from detlint.machine.arguments import Argument, Call
from detlint.machine.frame import Frame
from detlint.models import Model
from detlint.names import index
from detlint.semantics.registry import primitive


@primitive("render-view")
def _render_view(frame: Frame, call: Call, model: Model) -> Value:
    """At the end of a view's body. Its context is put together as the generic views do it."""
    owner = frame.identifier.removesuffix(CLASS_BODY)
    name = _setting(frame, owner, "template_name")
    if name is None:
        return ANYTHING
    node = next(
        (each[3] for each in frame.function.body if _sets(each, "template_name")), call.node
    )
    view = Argument(v.reference(v.INSTANCE, owner), (n.OPAQUE, node[1]))
    page = Call(node, "as_view", [Argument(name, view.node)])
    page.keywords["view"] = view
    if extra := (frame.exit_env or {}).get("extra_context"):
        page.arguments.append(page.made(extra))
    rows = frame.call_special(view, "get_queryset")
    if rows is not None:
        alias = (_setting(frame, owner, "context_object_name") or ANYTHING).constant
        for key in ("object_list", *[alias] * (type(alias) is str)):
            page.keywords[key] = page.made(rows)
    request = Call(node, "get_context_data", [])
    request.star_keywords = request.made(v.make(v.DICT, item=ANYTHING))
    if context := frame.call_special(view, request.name, call=request):
        page.arguments.append(page.made(context))
    return _render(frame, page, model)


def _render(frame: Frame, page: Call, model: Model) -> Value:
    rendering = model._replace(does="render-template")
    return frame.apply_model(rendering, page) if page.arguments[1:] or page.keywords else ANYTHING


def _sets(statement: Node, name: str) -> bool:
    return bool(statement[0] == n.ASSIGN and statement[3] and name_of(statement[2][0]) == name)


def _setting(frame: Frame, owner: str, name: str) -> Value | None:
    """The text that the class, or the nearest of its bases, gives to this variable."""
    for each in frame.ask((index.CLASS_FACTS, owner))[0]:
        body = frame.world.function(each + CLASS_BODY)
        for statement in body.body if body else ():
            if _sets(statement, name):
                is_text = statement[3][0] == n.CONSTANT and type(statement[3][2]) is str
                return v.constant_value(statement[3][2]) if is_text else None
    return None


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
