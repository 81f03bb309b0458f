"""What the code around an expression does with its value."""

from itertools import takewhile
from typing import Final

import libcst as cst

from detlint.fix.document import Document, Variable
from detlint.fix.proof import Gap
from detlint.lower.scopes import Kind

# Callees that only iterate over an argument, with the positions at which they take one.
_ANY: Final = slice(None)
_FIRST: Final = slice(1)
_EXHAUSTING: Final = {
    "list": _FIRST,
    "tuple": _FIRST,
    "sum": _FIRST,
    "collections.deque": _FIRST,
    "dict.fromkeys": _FIRST,
    "collections.OrderedDict.fromkeys": _FIRST,
}
_LAZY: Final = {
    "enumerate": _FIRST,
    "iter": _FIRST,
    "filter": slice(1, 2),
    "map": slice(1, None),
    "zip": _ANY,
    "itertools.chain": _ANY,
    "itertools.combinations": _FIRST,
    "itertools.permutations": _FIRST,
    "itertools.product": _ANY,
    "itertools.islice": _FIRST,
    "itertools.cycle": _FIRST,
}
_STOPPING_EARLY: Final = ("iter", "zip", "itertools.islice")
_EXHAUSTING_METHODS: Final = ("extend", "writelines", "writerow", "writerows")
_RESIZING_METHODS: Final = ("add", "update", "remove", "discard", "clear", "difference_update")
_SEPARATORS: Final = ("os.linesep", "os.pathsep", "os.sep", "os.path.sep")


def is_only_iterated(document: Document, node: cst.CSTNode) -> bool:
    """Whether any other iterable of the same items would do in its place."""
    parent = document.parent(node)
    if isinstance(parent, (cst.For, cst.CompFor)):
        return parent.iter is node and not parent.asynchronous
    if type(parent) is cst.From:
        return type(document.parent(parent)) is cst.Yield
    if type(parent) is cst.Assign:
        return all(isinstance(each.target, (cst.Tuple, cst.List)) for each in parent.targets)
    return _is_drained(document, node) or _is_passed_to(document, node, _LAZY)


def run_through_by(document: Document, node: cst.CSTNode) -> cst.CSTNode | None:
    """If an iterator is used up where it stands, so that a list would do: what runs meanwhile."""
    parent = document.parent(node)
    if type(parent) is cst.CompFor and parent.iter is node and not parent.asynchronous:
        whole = next(a for a in document.ancestors(parent) if type(a) is not cst.CompFor)
        return run_through_by(document, whole) if type(whole) is cst.GeneratorExp else whole
    if type(parent) is cst.For:
        return parent if is_only_iterated(document, node) else None
    if _is_drained(document, node):
        return node
    if (call := document.call_taking(node)) is not None:
        if document.callee(call) in ("sorted", "dict", "min", "max"):
            return call
        is_wrapped = _is_passed_to(document, node, _LAZY)
        stops_early = document.callee(call) in _STOPPING_EARLY
        return run_through_by(document, call) if is_wrapped and not stops_early else None
    reads = local_reads(document, node)
    if reads is None or len(reads) != 1 or not _is_in_next_statement(document, node, reads[0]):
        return None
    return _statement_of(document, reads[0]) if run_through_by(document, reads[0]) else None


def is_sorted_by_key(document: Document, node: cst.CSTNode) -> bool:
    """In `sorted`, `min` or `max` with a key, whose ties are left in the order that they came."""
    call = document.call_taking(node)
    if call is None or document.callee(call) not in ("sorted", "min", "max"):
        return False
    others = [each for each in call.args if each.value is not node]
    is_alone = all(each.keyword or each.star == "**" for each in others)
    return is_alone and any(not each.keyword or each.keyword.value == "key" for each in others)


def is_resized_in_its_loop(document: Document, node: cst.CSTNode) -> bool:
    loop = document.parent(node)
    inside = document.walk(loop.body) if type(loop) is cst.For else ()
    return any(
        type(each) is cst.Attribute
        and each.attr.value in _RESIZING_METHODS
        and each.value.deep_equals(node)
        for each in inside
    )


def gaps_in_reader(document: Document, node: cst.CSTNode) -> set[Gap]:
    """`.extend` and the like may be the project's own, and treat their argument as a set."""
    call = document.call_taking(node)
    method = call.func.attr.value if call and type(call.func) is cst.Attribute else ""
    return {Gap.CALLEE} if method in _EXHAUSTING_METHODS and document.defines(method) else set()


def is_joined(document: Document, node: cst.CSTNode) -> bool:
    """Whether it is the argument of `str.join`, whose items can only be strings."""
    call = document.call_taking(node)
    if call is None or type(call.func) is not cst.Attribute or call.func.attr.value != "join":
        return False
    separator = document.only_value(call.func.value) or call.func.value
    if isinstance(separator, cst.BaseString):
        return not isinstance(document.lowered(separator)[2], bytes)
    return document.full_name(separator) in _SEPARATORS


def is_collection_query(document: Document, node: cst.CSTNode) -> bool:
    """`len(node)` or `if node`, which a set and a dict of the same keys answer alike."""
    parent = document.parent(node)
    if isinstance(parent, (cst.If, cst.While, cst.IfExp)):
        return parent.test is node
    if type(parent) is cst.UnaryOperation:
        return type(parent.operator) is cst.Not
    return document.callee(document.call_taking(node)) in ("len", "sorted", "bool")


def local_reads(document: Document, value: cst.CSTNode) -> list[cst.Name] | None:
    """Every read of the unannotated local variable whose only assignment is `name = value`."""
    statement = document.parent(value)
    if type(statement) is not cst.Assign or len(statement.targets) != 1:
        return None
    target = statement.targets[0].target
    variable = document.variable(target)
    if variable is None or not _is_private(variable) or document.only_value(target) is not value:
        return None
    if "locals()" in document.text:
        return None
    return [mention for mention in variable.mentions if mention is not target]


def is_echoed(document: Document, node: cst.CSTNode) -> bool:
    """In `f"{value=}"` the code's own text is output."""
    return any(
        isinstance(each, (cst.FormattedStringExpression, cst.TemplatedStringExpression))
        and each.equal
        for each in document.ancestors(node)
    )


def _is_private(variable: Variable) -> bool:
    return variable.scope.kind is Kind.FUNCTION and variable.declared is None


def _is_drained(document: Document, node: cst.CSTNode) -> bool:
    parent = document.parent(node)
    if type(parent) is cst.StarredElement or (type(parent) is cst.Arg and parent.star == "*"):
        return True
    call = document.call_taking(node)
    if call and type(call.func) is cst.Attribute and call.func.attr.value in _EXHAUSTING_METHODS:
        return len(call.args) == 1
    return is_joined(document, node) or _is_passed_to(document, node, _EXHAUSTING)


def _is_passed_to(document: Document, node: cst.CSTNode, callees: dict[str, slice]) -> bool:
    call = document.call_taking(node)
    positions = callees.get(document.callee(call) or "")
    if call is None or positions is None or any(argument.star for argument in call.args):
        return False
    return any(argument.value is node for argument in call.args[positions])


def _is_in_next_statement(document: Document, value: cst.CSTNode, read: cst.CSTNode) -> bool:
    """Whether nothing runs between the assignment of `value` and the statement with `read`."""
    first, second = _statement_of(document, value), _statement_of(document, read)
    block = document.parent(first)
    if type(block) is not cst.IndentedBlock or second not in block.body:
        return False
    is_alone = type(first) is cst.SimpleStatementLine and len(first.body) == 1
    return (
        is_alone
        and _runs_once(document, read)
        and block.body.index(second) == block.body.index(first) + 1
    )


def _statement_of(document: Document, node: cst.CSTNode) -> cst.BaseStatement:
    return next(each for each in document.ancestors(node) if isinstance(each, cst.BaseStatement))


def _runs_once(document: Document, node: cst.CSTNode) -> bool:
    """Whether its statement evaluates it at most once, and not later."""
    for outer in document.ancestors(node):
        if isinstance(outer, (cst.Lambda, cst.While)):
            return False
        if isinstance(outer, cst.BaseStatement):
            break
        if isinstance(outer, cst.BaseComp) and node is not outer.for_in:
            return False
        if type(outer) is cst.CompFor and node is not outer.iter:
            return False
        node = outer
    return True


def always_precedes(document: Document, first: cst.CSTNode, second: cst.CSTNode) -> bool:
    """Whether `first` has been evaluated whenever a later statement gets to `second`."""
    statement = _statement_of(document, first)
    inner = takewhile(lambda each: each is not statement, document.ancestors(first))
    is_optional = (cst.IfExp, cst.BooleanOperation, cst.Comparison, cst.Assert)
    if type(statement) is not cst.SimpleStatementLine or not _runs_once(document, first):
        return False
    block = document.parent(statement)
    if any(isinstance(each, is_optional) for each in inner):
        return False
    assert isinstance(block, (cst.IndentedBlock, cst.Module))
    later = block.body[block.body.index(statement) + 1 :]
    return not set(later).isdisjoint(document.ancestors(second))
