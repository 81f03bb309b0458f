"""Answering the questions of models/facts.py about one package."""

import ast
import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import Any, Final

from detlint.analysis.problem import STRICT
from detlint.domain import labels as levels
from detlint.installed import drawing, effects, instances, namesakes
from detlint.installed import parameters as signatures
from detlint.installed.excerpts import CONSTRUCTORS, Cutter, flat_name, is_abstract
from detlint.installed.parameters import Parameter, parameters_of
from detlint.installed.probing import Probe, models_of, written_models
from detlint.installed.sources import Definition, Sources, decorators, dotted_name, own_stores
from detlint.models import facts
from detlint.models.facts import Fact
from detlint.source import UnreadableSource

_MAX_OVERRIDES: Final = 5
_MAX_NAMESAKES: Final = 12
_MAX_ORDERED: Final = 6  # parameters that are tried with a set
_COMMON: Final = 3  # classes
_BUILTINS: Final = (str, list, dict, set, tuple, int)


class Reader:
    """Reads the source, and the stubs where the source has nothing to say."""

    def __init__(self, top: str, folders: Sequence[str], has_stubs: bool) -> None:
        self.views = [View(Sources(top, folders, (".py", ".pyi")))]
        if has_stubs:
            self.views.append(View(Sources(top, folders, (".pyi",))))

    def answer(self, question: str, name: str) -> Any:
        try:
            if question == facts.SET_NAMES:
                return list(self.views[0].set_names)
            found = (view.fact(question, name) for view in self.views)
            return next(filter(None, map(Fact.plain, found)), None)
        except (UnreadableSource, RecursionError):
            return None
        except Exception:  # a package that cannot be read costs only its own knowledge
            if os.environ.get(STRICT):
                raise
            return None


class View:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._cutter = Cutter(sources)
        self._seeds = written_models().words["seeds"]
        self._of_function = cache(self._read_function)
        self._of_attribute = cache(self._read_attribute)

    @cached_property
    def set_names(self) -> dict[str, list[str]]:
        found = namesakes.set_names(self.sources)
        return {n: found[n] for n in found if not any(hasattr(each, n) for each in _BUILTINS)}

    def fact(self, question: str, name: str) -> Fact:
        owner_name, _, member = name.rpartition(".")
        if question in (facts.ANY_METHOD, facts.ANY_ATTRIBUTE):
            return self._of_namesakes(member, question == facts.ANY_METHOD)
        if question in (facts.METHOD, facts.ATTRIBUTE):
            owner = self.sources.find(owner_name)
            if isinstance(owner, Definition) and owner.is_class:
                return self.of_member(owner, member, question == facts.METHOD)
            return Fact()
        target = self.sources.find(name)
        if not isinstance(target, Definition):
            return Fact(same_as=target) if isinstance(target, str) else Fact()
        if question == facts.TYPE:
            return Fact(instance=instances.type_name(self.sources, target))
        if question == facts.VARIABLE:
            return self._of_variable(target)
        if question == facts.ORDERS:
            return self._orders(target)
        if question == facts.WRITES:
            path = effects.written_to(self.sources, target) if target.function else None
            return Fact(path=path.spec if path else "")
        if target.is_class:
            return self._of_class(target)
        if target.owner is None:
            return self._of_function(target)
        owner = self.sources.find(owner_name)
        is_class = isinstance(owner, Definition) and owner.is_class
        return self.fact(facts.METHOD, name) if is_class else self._of_bound(target)

    def _of_bound(self, method: Definition) -> Fact:
        """Of a module's own instance, which another of its functions may seed."""
        fact = self._of_function(method)
        return Fact() if fact.generator == facts.OWN_GENERATOR or fact.seed else fact

    def of_member(self, owner: Definition, name: str, is_called: bool) -> Fact:
        providers = self._cutter.providers(owner, name)
        if not providers:
            base = instances.foreign_base(self.sources, owner)
            return (
                Fact(same_as=f"{base}.{name}") if base else self._of_heirs(owner, name, is_called)
            )
        first = providers[0]
        is_method = first.name == name and bool(first.function) and not first.is_property
        if is_method != is_called:
            return Fact()
        fact = self._of_function(first) if is_method else self._of_attribute(first.owner, name)
        if fact.instance == instances.SELF:
            fact = fact._replace(instance=instances.type_name(self.sources, owner))
        return fact

    def _of_heirs(self, owner: Definition, name: str, is_called: bool) -> Fact:
        """The class lacks the member, so the object must be of a subclass."""
        file = owner.file
        if not re.search(rb"(self\.|def )%b\b" % name.encode(), file.data):
            return Fact()
        heirs = [
            each
            for each in self.sources.classes_in(file.module)
            if name in each.members or name in each.assigners
            if owner in self.sources.ancestors(each)
        ]
        found = {self.of_member(each, name, is_called) for each in heirs[:_MAX_OVERRIDES]}
        return found.pop() if len(found) == 1 else Fact()

    def _of_variable(self, target: Definition) -> Fact:
        if target.is_class or target.function:
            return Fact()
        is_made = isinstance(getattr(target.node, "value", None), ast.Set | ast.SetComp | ast.BinOp)
        if not (is_made or "set" in ast.unparse(target.node)[:200].lower()):
            return Fact()
        probe = Probe(self._cutter.excerpt([target]), "", flat_name(target), None)
        return Fact(returns=probe.result().returns)

    def _of_class(self, target: Definition) -> Fact:
        makers = [m for name in CONSTRUCTORS if (m := self.sources.member(target, name))]
        parameters = max(map(parameters_of, makers), key=len, default=[])
        fact = Fact()
        if makers and self._is_value(target):
            excerpt = self._cutter.excerpt([target, *makers])
            fact = Probe(excerpt, "", flat_name(target), parameters).result()._replace(returns="")
        elif makers:
            fact = Fact(born=self._born(target, makers, parameters))
        classes = self.sources.ancestors(target)
        seed = self._seed_of(makers)
        if not seed and makers and _hands_keywords_on(makers[-1]):
            makers = [each.members["__init__"] for each in classes if "__init__" in each.members]
            reached = list(takewhile(_hands_keywords_on, makers))
            inherited = self._seed_of(makers := makers[: len(reached) + 1])
            seed = inherited and inherited._replace(position=None)
        if seed:
            methods = [m.node for each in classes for m in each.members.values() if m.function]
            uses = [use for m in makers for use in signatures.uses_of_seed(m.node, seed.name)]
            uses += [
                use for m in methods for use in signatures.uses_of_seed(m, f"self.{seed.name}")
            ]
            if not fact.source and (drawn := signatures.drawn(seed, uses, parameters)).source:
                flags = signatures.flags_tested([each.node for each in makers], parameters)
                unless = dict.fromkeys([*drawn.unless, *[each.spec for each in flags]])
                generator = effects.fallback_generator(self._cutter, makers[-1])
                fact = drawn._replace(unless=tuple(unless), generator=generator)
            fact = fact._replace(seed=seed.spec)
        if makers and not fact.source and (replaced := self._of_fallback(makers[-1])):
            fact = replaced._replace(seed=replaced.unless[0])
        return fact._replace(instance=instances.type_name(self.sources, target))

    def _seed_of(self, functions: list[Definition]) -> Parameter | None:
        for each in functions:
            if seed := signatures.seed_among(parameters_of(each), self._seeds):
                return effects.with_plain_default(self.sources, each, seed)
        return None

    def _of_fallback(self, target: Definition) -> Fact | None:
        """It makes an unseeded generator, unless it is given one."""
        parameters = parameters_of(target)
        given = drawing.generator_parameter(self.sources, target, parameters)
        if given is None:
            return None
        seeds = [each for each in parameters if each.name in self._seeds and each != given]
        unless = [given, *seeds, *signatures.flags_tested([target.node], parameters)]
        return Fact(source="DET201", level=levels.VALUE, unless=tuple(e.spec for e in unless))

    def _drawn_unseen(self, target: Definition) -> Fact | None:
        if shared := drawing.always_drawn_from(self.sources, target):
            return Fact(source="DET201", level=levels.VALUE, generator=shared)
        if drawing.draws_from_its_own(self.sources, target):
            return Fact(source="DET201", level=levels.VALUE, generator=facts.OWN_GENERATOR)
        return self._of_fallback(target)

    def _born(
        self, target: Definition, makers: list[Definition], parameters: list[Parameter]
    ) -> tuple[str, ...]:
        called = {name for each in makers for name in self._cutter.piece(each).attributes}
        methods = [self.sources.member(target, name) for name in sorted(called)]
        makers = [*makers, *[each for each in methods if each and each.function]]
        pieces = [self._cutter.piece(each) for each in makers]
        helpers = [self._cutter.piece(u) for p in pieces for u in p.uses if u.function]
        outside = [name for piece in (*pieces, *helpers) for name in piece.outside]
        if not any(model.source for model in models_of(outside)):
            return ()
        stored = {each.attr: None for maker in makers for each in own_stores(maker.node)}
        probe = Probe(self._cutter.excerpt([target, *makers]), "", flat_name(target), parameters)
        return probe.attributes([name for name in stored if name[0] != "_"])

    def _is_value(self, target: Definition) -> bool:
        """Its `__new__` can make it a text or a number, whose content shows wherever it goes."""
        classes = [each.node for each in self.sources.ancestors(target)]
        bases = [dotted_name(base) for each in classes for base in getattr(each, "bases", ())]
        return any(base in ("str", "bytes", "int") for base in bases)

    def _read_function(self, target: Definition) -> Fact:
        function = target.function
        if function is None or target.is_property:
            return Fact()
        parameters = parameters_of(target)
        fact = self._probe(target, parameters).result()
        if not fact.plain() and target.owner and is_abstract(function):
            fact = self._of_overrides(target)
        seed = self._seed_of([target])
        if seed and (shared := effects.shared_generators(self._cutter, target)):
            fact = Fact(seed=seed.spec, seeds=shared)
        elif seed and target.owner and signatures.keeps_seed(function, seed.name):
            fact = Fact(seed=seed.spec)
            if effects.gives_a_result(function) and seed.defaults_to(None):  # as a `reset` does
                drawn = Fact(source="DET201", level=levels.VALUE, generator=facts.OWN_GENERATOR)
                fact = drawn._replace(seed=seed.spec, unless=(seed.spec,))
        elif seed and fact.source == "DET201":
            fact = fact._replace(unless=tuple(dict.fromkeys([*fact.unless, seed.spec])))
        elif seed and not fact.returns and not self._can_be_seeded(target.owner):
            uses = list(signatures.uses_of_seed(function, seed.name))
            if self.sources.has_source and not target.owner and is_abstract(function):
                uses = [()]  # compiled code does the work
            drawn = signatures.drawn(seed, uses, parameters)
            generator = effects.fallback_generator(self._cutter, target)
            fact = drawn._replace(generator=generator) if drawn.source else fact
        is_drawn = fact.source == "DET201" and fact.generator != facts.SECRET
        if is_drawn and not fact.seed and self._can_be_seeded(target.owner):
            fact = fact._replace(generator=facts.OWN_GENERATOR)
        elif not seed and fact.generator != facts.OWN_GENERATOR and _may_be_fallback(target, fact):
            fact = Fact()
        if not (fact.plain() or seed) and effects.gives_a_result(function):
            fact = self._drawn_unseen(target) or fact
        if fact.source == "DET201" and not target.owner:
            fact = fact._replace(in_place=effects.works_in_place(target))
        fact = fact._replace(appends=bool(target.owner) and effects.appends(function))
        return (
            fact
            if fact.returns
            else fact._replace(instance=instances.returned_by(self.sources, target))
        )

    def _probe(
        self, target: Definition, parameters: list[Parameter] | None, *others: Definition
    ) -> Probe:
        excerpt = self._cutter.excerpt([target, *others])
        if target.owner is None:
            return Probe(excerpt, "", flat_name(target), parameters)
        return Probe(excerpt, flat_name(target.owner), f"self.{target.name}", parameters)

    def _can_be_seeded(self, owner: Definition | None) -> bool:
        for each in self.sources.ancestors(owner) if owner else ():
            for member in each.members.values():
                seed = signatures.seed_among(parameters_of(member), self._seeds)
                if seed and member.function and signatures.keeps_seed(member.function, seed.name):
                    return True
        return False

    def _of_overrides(self, target: Definition) -> Fact:
        """What most of the subclasses beside an abstract method agree on."""
        overrides = islice(instances.overrides_of(self.sources, target), _MAX_OVERRIDES)
        read = map(self._of_function, overrides)
        found = [each._replace(instance="", unless=(), appends=False) for each in read]
        for fact, count in Counter(each for each in found if each.plain()).most_common(1):
            # The others that draw from the same generator mostly ask their parts to.
            is_shared = fact.generator == facts.OWN_GENERATOR and count > 1
            if is_shared or (2 * count > len(found) and (fact.returns or fact.source == "DET201")):
                return fact
        return Fact()

    def _read_attribute(self, owner: Definition, name: str) -> Fact:
        providers = self._cutter.providers(owner, name)
        excerpt = self._cutter.excerpt([owner, *providers])
        fact = Probe(excerpt, flat_name(owner), f"self.{name}", None).result()
        # An object's own id or time of making may as well have been loaded or passed in.
        if fact.returns or (fact.source in levels.ORDER_CODES and providers[0].is_property):
            return fact
        return Fact(instance=instances.held_in(self.sources, providers, name))

    def _of_namesakes(self, name: str, is_called: bool) -> Fact:
        classes = [
            each
            for m in self.set_names.get(name, [])[:_MAX_NAMESAKES]
            for each in self.sources.classes_in(m)
        ]
        owners = [each for each in classes if name in each.members or name in each.assigners]
        found = [self.of_member(each, name, is_called) for each in owners[:_MAX_NAMESAKES]]
        sets = [each for each in found if each.returns]
        # One that asks its parts the same says nothing either way.
        others = [
            owner
            for owner, fact in zip(owners, found, strict=False)
            if not fact.returns and not self._passes_on(owner, name)
        ]
        if not sets or 10 * len(others) > len(found) or len({f.returns[:3] for f in sets}) > 1:
            return Fact()
        returns = min(each.returns for each in sets)
        unless = tuple(sorted({spec for each in sets for spec in each.unless}))
        return Fact(returns=returns, unless=unless, is_common=len(sets) >= _COMMON)

    def _passes_on(self, owner: Definition, name: str) -> bool:
        member = owner.members.get(name)
        if member is None or member.function is None:
            return False
        return is_abstract(member.function) or name in self._cutter.piece(member).attributes

    def _orders(self, target: Definition) -> Fact:
        maker = self.sources.member(target, "__init__") if target.is_class else target
        if maker is None or maker.function is None:
            return Fact()
        parameters = parameters_of(maker)
        sets = [each for each in parameters if effects.takes_a_set(self.sources, maker, each)]
        used = {dotted_name(node) for each in maker.function.body for node in ast.walk(each)}
        tried = [each for each in parameters if each.name in used][:_MAX_ORDERED]
        fact = Fact()
        if tried and not is_abstract(maker.function) and not maker.file.path.endswith(".pyi"):
            fact = self._probe(target, parameters, maker).orders(tried)
        unordered = [each.spec for each in sets if each.spec not in (*fact.shows, *fact.ignores)]
        return fact._replace(ignores=(*fact.ignores, *unordered))


def _hands_keywords_on(maker: Definition) -> bool:
    rest = maker.function.args.kwarg if maker.function else None
    calls = [each for each in ast.walk(maker.node) if isinstance(each, ast.Call)] if rest else []
    return any(
        rest and keyword.arg is None and dotted_name(keyword.value) == rest.arg
        for call in calls
        if getattr(call.func, "attr", "") == "__init__"
        for keyword in call.keywords
    )


def _may_be_fallback(target: Definition, fact: Fact) -> bool:
    """A clock or a draw may lie on a path that only some arguments or objects take."""
    function = target.function
    if function is None or not fact.source or fact.source in levels.ORDER_CODES:
        return False
    kinds = {type(node) for each in function.body for node in ast.walk(each)}
    is_method = bool(target.owner) and not {"classmethod", "staticmethod"} & {*decorators(function)}
    if ast.Try in kinds or (function.args.vararg and fact.source != "DET201"):
        return True
    has_input = any(each.default is None for each in parameters_of(target))
    is_open = is_method or (has_input and fact.source != "DET201")
    return is_open and bool(kinds & {ast.If, ast.IfExp, ast.BoolOp})
