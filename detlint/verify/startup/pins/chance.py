# mypy: allow-untyped-calls
"""Gives each line its own repeatable stream of the values that would have been random.

With one stream for all, a line that drew once more would change what every later line gets.
"""

from __future__ import annotations

import _random
import os
import sys

from .. import exchange, imports
from ..patching import Builtin, set_on_type
from . import places
from .identity import digest
from .shelter import TRUE_BUILTINS
from .switchboard import FROZEN, RANDOM, UNSHARED

__builtins__ = TRUE_BUILTINS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..patching import Patches
    from .places import Place
    from .switchboard import Switchboard

_Generator: Any = _random.Random
_seed, _random_float, _random_bits = _Generator.seed, _Generator.random, _Generator.getrandbits
_get_state, _set_state = _Generator.getstate, _Generator.setstate
_CALLERS_IN_KEY = 3


def install(board: Switchboard, patches: Patches, salt: int) -> None:
    streams = _Streams(board)

    def wrap_urandom(original: Callable[..., bytes]) -> Callable[..., bytes]:
        def call(size: int, *args: Any, **kwargs: Any) -> bytes:
            size = len(original(size, *args, **kwargs))
            return streams.bits(8 * size, salt=salt).to_bytes(size, "big")

        return call

    patches.function(os, "urandom", wrap_urandom)
    patches.function(os, "getrandom", wrap_urandom)
    generators = _Generators(board, streams)
    imports.after("random", generators.adopt)
    imports.after("uuid", lambda module: _pin_uuid1(module, streams))
    imports.after("numpy.random", lambda module: _pin_numpy(module, streams))


class _Streams:
    def __init__(self, board: Switchboard) -> None:
        self._board = board
        self._streams: dict[object, Any] = {}
        # No two processes of a run may get the same values.
        command = f"{digest(repr(sys.orig_argv), 0):x}"
        self._process = f"{command} {exchange.claim_number(command)}"
        self._forks = 0
        os.register_at_fork(before=self._count_fork, after_in_child=self._become_child)

    def _count_fork(self) -> None:
        self._forks += 1

    def _become_child(self) -> None:
        self._process, self._forks = f"{self._process}.{self._forks}", 0
        self._streams.clear()

    def here(self, made: Place | None = None, salt: int = 0) -> Any:
        """The generator for the present line and its callers; None if the line is frozen."""
        frame = places.answering_frame()
        variant = self._board.choose(RANDOM, UNSHARED, frame=frame, made=made)
        if variant == FROZEN:
            return None
        key: tuple[object, ...] = (variant, salt, frame.f_code.co_filename, frame.f_lineno)
        caller = frame.f_back
        for _ in range(_CALLERS_IN_KEY):
            if caller is not None:
                key, caller = (*key, caller.f_lineno), caller.f_back
        if key not in self._streams:
            text = f"{self._process} {key}".encode()
            self._streams[key] = _Generator(int.from_bytes(text, "big"))
        return self._streams[key]

    def bits(self, count: int, made: Place | None = None, salt: int = 0) -> int:
        stream = self.here(made, salt)
        return 0 if stream is None else _random_bits(stream, count)


class _Generators:
    """Instances of `random.Random`. One that was given a seed is left alone."""

    def __init__(self, board: Switchboard, streams: _Streams) -> None:
        self._board = board
        self._streams = streams
        # By id, which every new generator overwrites as it is seeded: where that happened.
        self._unseeded: dict[int, Place | None] = {}
        # Those whose state was saved must repeat themselves, and so cannot draw line by line.
        self._replayable: set[int] = set()
        self._saved_states: dict[int, Place | None] = {}
        self._shared: Any = None
        self._count = 0
        for name in ("seed", "random", "getrandbits", "getstate", "setstate"):
            set_on_type(_Generator, name, self._as_method(name))

    def _as_method(self, name: str) -> Callable[..., Any]:
        act = getattr(self, name)

        def method(generator: Any, *args: Any) -> Any:
            return act(generator, *args)

        method.__name__ = method.__qualname__ = name
        return method

    def adopt(self, module: Any) -> None:
        """A .pth file may have imported `random` before we came."""
        self._shared = module._inst
        self.seed(module._inst)
        module.random, module.getrandbits = module._inst.random, module._inst.getrandbits

    def seed(self, generator: Any, value: object = None) -> None:
        self._replayable.discard(id(generator))
        self._unseeded.pop(id(generator), None)
        if value is None:
            frame = places.answering_frame()
            has_maker = places.is_programs(frame) and generator is not self._shared
            self._unseeded[id(generator)] = places.place_of(frame) if has_maker else None
            self._count += 1
            value = self._count
        _seed(generator, value)

    def getstate(self, generator: Any) -> Any:
        state = _get_state(generator)
        if id(generator) in self._unseeded:
            self._replayable.add(id(generator))
            self._saved_states[hash(state)] = self._unseeded[id(generator)]
        return state

    def setstate(self, generator: Any, state: Any) -> None:
        _set_state(generator, state)
        self._unseeded.pop(id(generator), None)
        if hash(state) in self._saved_states:
            self._replayable.add(id(generator))
            self._unseeded[id(generator)] = self._saved_states[hash(state)]

    def random(self, generator: Any) -> Any:
        if id(generator) not in self._unseeded:
            return _random_float(generator)
        stream = self._stream_for(generator)
        return 0.5 if stream is None else _random_float(stream)

    def getrandbits(self, generator: Any, count: int) -> Any:
        if id(generator) not in self._unseeded:
            return _random_bits(generator, count)
        stream = self._stream_for(generator)
        return 0 if stream is None else _random_bits(stream, count)

    def _stream_for(self, generator: Any) -> Any:
        made = self._unseeded[id(generator)]
        if id(generator) not in self._replayable:
            return self._streams.here(made)
        # All such lines share a mark, as they share the generator's position.
        variant = self._board.choose(RANDOM, -3000, made=made) or 0
        return None if variant == FROZEN else _Generator(_random_bits(generator, 64) + variant)


def _pin_uuid1(uuid: Any, streams: _Streams) -> None:
    """libuuid has its own clock and its own chance. Given a node, uuid1() does without it."""
    generate = getattr(uuid, "_generate_time_safe", None)
    if generate is not None:

        def generate_time_safe() -> tuple[bytes, Any]:
            true, safety = generate()
            node = int.from_bytes(true[10:], "big")
            # With no network card the node is random as well, and has the multicast bit.
            node = 1 << 40 if node >> 40 & 1 else node
            return uuid.uuid1(node, streams.bits(14)).bytes, safety

        uuid._generate_time_safe = generate_time_safe


def _pin_numpy(module: Any, streams: _Streams) -> None:
    """NumPy's shared generator draws in C, so each line seeds it anew until the program does."""
    shared = module.mtrand._rand
    cls, seed = type(shared), type(shared).seed
    is_unseeded = [True]

    def wrap(name: str, original: Any) -> Any:
        def method(self: Any, *args: Any, **kwargs: Any) -> Any:
            if self is shared:
                if name == "seed":
                    is_unseeded[0] = all(value is None for value in (*args, *kwargs.values()))
                elif is_unseeded[0]:
                    seed(self, streams.bits(32))
                    is_unseeded[0] = name not in ("get_state", "set_state")
            return original(self, *args, **kwargs)

        method.__name__, method.__doc__ = name, original.__doc__
        return method

    for name, original in list(vars(cls).items()):
        if not name.startswith("_") and callable(original):
            set_on_type(cls, name, wrap(name, original))
            bound = getattr(module, name, None)
            if getattr(bound, "__self__", None) is shared:
                setattr(module, name, Builtin(module, bound, getattr(shared, name)))
