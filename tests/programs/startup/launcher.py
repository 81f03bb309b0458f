"""Forks a fresh interpreter for each program, since starting one costs ten times as much.

It reads a folder from each line of its input, runs the main.py there, and answers with its status.
"""

import os
import signal
import sys
from types import ModuleType

import sitecustomize

TIME_LIMIT = 300


def await_program():
    """Returns only in a child."""
    while folder := os.fsdecode(os.read(0, 65_536).rstrip(b"\n")):
        if not (child := os.fork()):
            sys.setprofile(None)  # only the program's own children are held back
            return folder
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


def become(folder):
    """What `python main.py` would do there, with its output in files beside the folder."""
    for number, path in enumerate([os.devnull, f"{folder}.stdout", f"{folder}.stderr"]):
        with open(path, "wb" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    os.chdir(folder)
    signal.alarm(TIME_LIMIT)
    sitecustomize.begin()
    sys.argv, sys.path[0] = ["main.py"], os.getcwd()
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = os.path.abspath("main.py")
    with open("main.py", "rb") as source:
        code = compile(source.read(), main.__file__, "exec")
    exec(code, vars(main))


become(await_program())
