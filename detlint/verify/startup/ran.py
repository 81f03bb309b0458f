# mypy: allow-untyped-defs, allow-untyped-calls
"""Reports which lines of some files run."""

import os
import sys

from . import exchange, imports


def install(patches, paths):
    realpath, settrace, send = os.path.realpath, sys.settrace, exchange.send
    tracers = {}

    def tracer_for(path):
        seen = set()

        def on_line(frame, event, argument):
            if frame.f_lineno not in seen:
                seen.add(frame.f_lineno)
                send("ran", (path, frame.f_lineno))
            return on_line

        return on_line

    def on_call(frame, event, argument):
        name = frame.f_code.co_filename
        if name not in tracers:
            path = realpath(name)
            tracers[name] = tracer_for(path) if path in paths else None
        return tracers[name]

    def wrap_settrace(original):
        def call(tracer):
            if tracer not in (on_call, None):
                exchange.report("traced-by-another")
            original(tracer or on_call)

        return call

    patches.function(sys, "settrace", wrap_settrace)
    imports.after("threading", lambda threading: threading.settrace(on_call))
    settrace(on_call)
