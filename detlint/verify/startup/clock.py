# mypy: allow-untyped-defs, allow-untyped-calls
"""Sets the wall clock back, and can put a scripted clock in the place of every real one.

A shifted clock runs at its true speed, and timers are left alone. The scripted clock serves to
isolate a cause: it moves by a fixed tick at each reading, so two runs read the same times.
"""

import sys
import time

BILLION = 10**9
_TIMERS = ("monotonic", "perf_counter", "process_time", "thread_time", "clock")
# These wait in real time for deadlines that they compute, so they keep the real timers.
_WAITERS = (
    "anyio",
    "asyncio",
    "concurrent",
    "multiprocessing",
    "queue",
    "selectors",
    "socket",
    "subprocess",
    "threading",
    "trio",
)


def install(patches, read):
    """`read` gives the time to show, in nanoseconds."""
    real = real_clock()

    def now_ns():
        patches.note_use()
        # A script that is read very often would overtake the true clock.
        return min(read(), real())

    def now():
        return now_ns() / 1e9

    def wrap_converter(convert):
        return lambda *args: convert(now()) if args in ((), (None,)) else convert(*args)

    def wrap_formatter(arguments_before_time):
        def wrap(render):
            def call(*args):
                if len(args) == arguments_before_time:
                    args += (localtime(now()),)
                return render(*args)

            return call

        return wrap

    def wrap_gettime(wall):
        def wrap(gettime):
            return lambda which: wall() if which == time.CLOCK_REALTIME else gettime(which)

        return wrap

    def wrap_settime(nanoseconds_per_unit):
        """A privileged program that writes its reading back must not move the machine's clock."""

        def wrap(settime):
            def call(which, value):
                if which == time.CLOCK_REALTIME:
                    lead = now_ns() - real()
                    value -= lead if nanoseconds_per_unit == 1 else lead / nanoseconds_per_unit
                return settime(which, value)

            return call

        return wrap

    localtime = time.localtime
    patches.function(time, "time", lambda _: now)
    patches.function(time, "time_ns", lambda _: now_ns)
    patches.function(time, "clock_gettime", wrap_gettime(now))
    patches.function(time, "clock_gettime_ns", wrap_gettime(now_ns))
    patches.function(time, "clock_settime", wrap_settime(BILLION))
    patches.function(time, "clock_settime_ns", wrap_settime(1))
    for name in ("localtime", "gmtime", "ctime"):
        patches.function(time, name, wrap_converter)
    patches.function(time, "asctime", wrap_formatter(0))
    patches.function(time, "strftime", wrap_formatter(1))
    _patch_datetime(patches, now)


def real_clock():
    seconds = time.time
    return getattr(time, "time_ns", lambda: int(seconds() * 1e9))


def script(patches, tick, shown):
    """Returns what reads the nanoseconds that have passed. Timers give shown(that), if given."""
    elapsed = [0]

    def advance():
        patches.note_use()
        elapsed[0] += tick
        return elapsed[0]

    def wrap_timer(read):
        def wrap(timer):
            def call():
                caller = sys._getframe(1).f_back
                module = caller.f_globals.get("__name__") if caller else None
                return timer() if str(module).partition(".")[0] in _WAITERS else read()

            return call

        return wrap

    def wrap_sleep(sleep):
        def call(seconds):
            sleep(seconds)
            elapsed[0] += int(seconds * BILLION)

        return call

    for name in _TIMERS if shown else ():
        patches.function(time, name, wrap_timer(lambda: shown(advance()) / 1e9))
        patches.function(time, name + "_ns", wrap_timer(lambda: shown(advance())))
    patches.function(time, "sleep", wrap_sleep)
    return advance


def _patch_datetime(patches, read):
    try:
        module = __import__("_datetime" if sys.version_info[0] > 2 else "datetime")
    except ImportError:
        return  # The pure-Python datetime asks time.time().

    def now(cls, tz=None):
        return cls.fromtimestamp(read(), tz)

    def today(cls):
        return cls.fromtimestamp(read())

    def utcnow(cls):
        if not hasattr(module, "timezone"):
            return cls.utcfromtimestamp(read())
        # Not utcfromtimestamp(): its deprecation warning would point at this file.
        return cls.fromtimestamp(read(), module.timezone.utc).replace(tzinfo=None)

    patches.method(module.datetime, "now", classmethod(now))
    patches.method(module.datetime, "utcnow", classmethod(utcnow))
    patches.method(module.date, "today", classmethod(today))
