"""Loaded into each program's interpreter, to vary what an idle machine would leave alike."""

import os
import random
import sys
import threading
import time

RUN = int(os.environ["PROGRAM_RUN"])


def arranged(entries, key=None):
    """Sorted in the first run, reversed in the second, shuffled in the rest."""
    entries = sorted(entries, key=key, reverse=RUN == 1)
    if RUN > 1:
        random.Random(RUN).shuffle(entries)
    return entries


# Objects, not functions: Python 3.10's pathlib keeps these as class attributes, which would bind.
class Listdir:
    real = os.listdir

    def __call__(self, path="."):
        return arranged(self.real(path))


class Scandir:
    real = os.scandir

    def __init__(self, path="."):
        with self.real(path) as entries:
            self.entries = iter(arranged(entries, key=lambda entry: entry.name))

    def __iter__(self):
        return self

    def __next__(self):
        return next(self.entries)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self.entries = iter(())


def import_time_machine():
    # time_machine imports these if it can, which takes far longer than most programs.
    sys.modules["pytest"] = sys.modules["dateutil"] = None
    import time_machine

    del sys.modules["pytest"], sys.modules["dateutil"]
    # It leaves these two reading the real clock.
    asctime = time.asctime
    time.asctime = lambda moment=None: asctime(moment or time.localtime())
    time.ctime = lambda seconds=None: asctime(time.localtime(seconds))
    return time_machine


def begin():
    """In the program's folder, just before it starts."""
    global program_folder
    program_folder = os.getcwd()
    time_machine.travel(int(os.environ["PROGRAM_CLOCK"])).start()


def delay_workers():
    """Hold each job back a little, so that workers overtake each other even on a single core."""
    delays = random.Random(RUN)

    def pause(frame, event, _argument):
        code = frame.f_code
        # Threads and executors start a job in a method named `run`; pools call the program.
        if event == "call" and (
            code.co_name == "run" or code.co_filename.startswith(program_folder)
        ):
            time.sleep(delays.uniform(0, 0.004))

    threading.setprofile(pause)
    os.register_at_fork(after_in_child=lambda: sys.setprofile(pause))


os.listdir, os.scandir = Listdir(), Scandir
time_machine = import_time_machine()
begin()
delay_workers()
# Moves later objects to other addresses where the system does not randomise them.
BALLAST = [bytes(size) for size in range(2, 512, 8) for _ in range(RUN * 37)]
