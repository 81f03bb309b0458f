# mypy: allow-untyped-defs, allow-untyped-calls
"""Carries the start-up code into a Python child that has -E, -I or an environment of its own.

The child starts without those options and without the variables that they would have hidden. It
then puts back its environment and `sys.flags`, so it sees what its parent meant it to see.
"""

import os
import sys

from . import exchange, launch

_HANDOVER = "_DETLINT_HANDOVER"
_encode = vars(os).get("fsencode", str)
_open, _realpath, _access = open, os.path.realpath, os.access


def install(patches, hash_seed):
    def wrap_fork_exec(fork_exec):
        def call(arguments, programs, close, keep, folder, entries, *rest):
            given = os.environ if entries is None else dict(e.split(b"=", 1) for e in entries)
            changed = _reach(programs, arguments, given, folder, hash_seed)
            if changed:
                arguments, entries = changed[0], [b"=".join(pair) for pair in changed[1].items()]
            return fork_exec(arguments, programs, close, keep, folder, entries, *rest)

        return call

    def wrap_exec(with_environment, searches=False):
        def wrap(start):
            def call(*args, **options):
                changed = None
                if len(args) >= 2:
                    given = os.environ if args[2:] in ((), (None,)) else args[2]
                    programs = _on_path(args[0]) if searches else args[:1]
                    changed = _reach(programs, args[1], given, None, hash_seed)
                if changed:
                    return (with_environment or start)(args[0], *changed, **options)
                return start(*args, **options)

            return call

        return wrap

    patches.function(os, "execv", wrap_exec(os.execve))
    patches.function(os, "execve", wrap_exec(None))
    patches.function(os, "posix_spawn", wrap_exec(None))
    patches.function(os, "posix_spawnp", wrap_exec(None, searches=True))
    if sys.version_info[0] > 2:  # noqa: UP036
        patches.function(__import__("_posixsubprocess"), "fork_exec", wrap_fork_exec)


def _on_path(name):
    for folder in os.get_exec_path():
        yield os.path.join(_encode(folder), _encode(name))


def _reach(programs, arguments, environment, folder, hash_seed):
    """The arguments and environment to use instead, or None."""
    try:
        paths = (os.path.join(_encode(folder or "."), _encode(path)) for path in programs)
        program = next((path for path in paths if _access(path, os.X_OK)), None)
        if program is None:
            return None
        words = [_encode(word) for word in arguments]
        given = {_encode(name): _encode(value) for name, value in environment.items()}
        if launch.is_python(program):
            options = launch.shutting_out(words)
            if b"S" in options or (b"I" in options and not _has_safe_path(program)):
                return exchange.report("unreached")
        else:
            options = set()
            interpreter = _python_in_shebang(program)
            if not interpreter:
                return None
            if launch.shutting_out(interpreter):
                return exchange.report("unreached")
    except (TypeError, ValueError, AttributeError, EnvironmentError):  # noqa: UP024
        return None  # The real function has the right words for bad arguments.
    environment = _opened(given, options, hash_seed)
    if environment == given and not options:
        return None
    names = sorted(set(given) | set(environment))
    undo = [(name, given.get(name)) for name in names if given.get(name) != environment.get(name)]
    environment[_encode(_HANDOVER)] = _encode(repr((b"".join(sorted(options)), undo)))
    return _without_options(words) if options else words, environment


def _has_safe_path(program):
    """Only from 3.11 is there another way than -I to keep the script's folder off the path."""
    return sys.version_info >= (3, 11) and _realpath(program) == _encode(_realpath(sys.executable))


def _python_in_shebang(program):
    with _open(program, "rb") as file:
        line = file.readline(256)
    words = line[2:].split() if line.startswith(b"#!") else []
    return next((words[at:] for at, word in enumerate(words) if launch.is_python(word)), None)


def _opened(given, options, hash_seed):
    environment = {
        name: value for name, value in given.items() if not (options and name.startswith(b"PYTHON"))
    }
    ours, path = _encode(exchange.FOLDER), environment.get(b"PYTHONPATH")
    # The child may belong to a `detlint verify` that this one is running.
    if os.path.basename((path or b"").split(b":")[0]) != os.path.basename(ours):
        environment[b"PYTHONPATH"] = ours + b":" + path if path else ours
    environment.setdefault(b"PYTHONHASHSEED", _encode(str(hash_seed)))
    if b"I" in options:
        environment[b"PYTHONSAFEPATH"] = environment[b"PYTHONNOUSERSITE"] = b"1"
    return environment


def _without_options(words):
    words = list(words)
    for letter, index, place in reversed(list(launch.switches(words))):
        if letter in b"EI":
            words[index] = words[index][:place] + words[index][place + 1 :]
            if words[index] == b"-":
                del words[index]
    return words


def take_over():
    """In the child: undo what the parent changed to get us here."""
    handover = os.environ.pop(_HANDOVER, None)
    if handover is None:
        return
    options, undo = eval(handover, {})
    environment = getattr(os, "environb", os.environ)
    for name, value in undo:
        if value is None:
            environment.pop(name, None)
        else:
            environment[name] = value
    if options:
        sys.flags = _flags_with(ignore_environment=1, isolated=int(b"I" in options))


def _flags_with(**changes):
    real = sys.flags
    fields = [item.partition("=")[0] for item in repr(real).partition("(")[2].split(", ")]
    members = {name: getattr(real, name) for name in dir(real) if not name.startswith("_")}
    members.update(changes)
    return type("flags", (tuple,), members)(members[name] for name in fields[: len(real)])
