"""Causes made by hand, for tests of what follows the analysis."""

import os
from datetime import date

from detlint.causes import Cause, Exit, Step
from detlint.config.files import settings_for
from detlint.config.settings import Overrides
from detlint.lower import lower_source
from detlint.report.excerpts import Excerpts
from detlint.report.ledger import ledger_findings, stale_entries
from detlint.report.review import Scope, Subject, review

TODAY = date(2027, 6, 30)


def step(files, path, text, nth=0, function="f"):
    source = files[path]
    start = len(text.join(source.split(text)[: nth + 1]))
    before, through = source[:start].split("\n"), source[: start + len(text)].split("\n")
    span = len(before), len(before[-1]) + 1, len(through), len(through[-1]) + 1
    return Step(path, span, function, "`{}` is here")


def way_out(reaches, *trace, evidence="output"):
    return Exit(evidence, reaches, "reaches print()", trace)


def cause(place, *exits, code="DET101"):
    exits = exits or (way_out("a.f", place),)
    return Cause(code, place, "order of `{}`", "use sorted()", exits)


def reported(workspace, files, causes, settings="", shown=None, **scope):
    """Review the causes as if the analysis had found them in these files."""
    workspace.write({"detlint.toml": settings, **{n: text.encode() for n, text in files.items()}})
    comments = {name: lower_source(text).comments for name, text in files.items()}
    root = os.getcwd()
    subject = Subject(root, settings_for(root, Overrides()), causes, comments, Excerpts(files.get))
    scope = Scope(sorted(files), lambda name: shown is None or name in shown, **scope)
    result = review(subject, scope, TODAY)
    return result.reported + ledger_findings(stale_entries([result]))


def places(*arguments, **options):
    findings = [item.finding for item in reported(*arguments, **options)]
    return [f"{finding.path}:{finding.line} {finding.code}" for finding in findings]
