"""The GitHub Action: check what a change adds, annotate it, and write the job's summary."""

import json
import os
import re
import shlex
import subprocess
import sys
from typing import Any, Final
from urllib.parse import quote

from detlint import Finding
from detlint.cli.streams import counted, use_utf8
from detlint.report.escaping import printable
from detlint.report.finding import line_of
from detlint.report.formats.github import annotation

_MOST_ROWS: Final = 500  # GitHub drops a summary of more than 1 MiB
# A colon can start an emoji or a link, and an underscore inside a word does nothing.
_MARKUP: Final = re.compile(r"[!#$&*<>@\[\\\]`|~]|:(?=[a-z/])|(?<![^\W_])_|_(?![^\W_])")


def git(*arguments: str) -> str | None:
    done = subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace")
    return None if done.returncode else done.stdout.strip()


def fetch(*arguments: str) -> None:
    """If it fails, detlint names what is missing and the remedy."""
    git("fetch", "--no-tags", "--no-recurse-submodules", *arguments)


def has(ref: str) -> bool:
    return git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}") is not None


def with_history(ref: str) -> str:
    """actions/checkout fetches a single commit unless it is told otherwise."""
    if not has(ref):
        name = ref.removeprefix("origin/")
        fetch("--", "origin", f"{name}:refs/remotes/origin/{name}")
        ref = f"origin/{name}" if not has(ref) and has(f"origin/{name}") else ref
    is_shallow = git("rev-parse", "--is-shallow-repository") == "true"
    if is_shallow and not git("merge-base", "--end-of-options", "HEAD", ref):
        fetch("--unshallow", "origin", git("rev-parse", "HEAD") or "HEAD")
    return ref


def start_of_change(event: dict[str, Any]) -> str | None:
    """None for an event that is about no change, such as a nightly run."""
    if request := event.get("pull_request"):
        head = git("rev-parse", "HEAD")
        is_merge = os.environ.get("GITHUB_REF", "").endswith("/merge")
        if head and head == os.environ.get("GITHUB_SHA") and is_merge:
            # GitHub's trial merge. The event's own base may be older than its first parent.
            if not has("HEAD^"):
                fetch("--depth=2", "origin", head)
            return "HEAD^"
        return with_history(request["base"]["sha"])
    if group := event.get("merge_group"):
        return with_history(group["base_sha"])
    if not (before := event.get("before")):
        return None
    # A new branch has no earlier commit, and one that was overwritten may have lost it.
    if before.strip("0") and has(with_history(before)):
        return str(before)
    return with_history(f"origin/{event['repository']['default_branch']}")


def chosen_ref() -> str | None:
    ref = os.environ.get("INPUT_SINCE", "").strip() or "auto"
    if ref != "auto":
        return None if ref == "none" else with_history(ref)
    with open(os.environ["GITHUB_EVENT_PATH"], "rb") as stream:
        return start_of_change(json.load(stream))


def plain(text: str) -> str:
    """Text that Markdown and HTML leave alone."""
    return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", printable(text))


def row(finding: Finding) -> str:
    place = plain(f"{finding.path}:{line_of(finding)}")
    parts = [os.environ.get(f"GITHUB_{name}", "") for name in ("SERVER_URL", "REPOSITORY")]
    if all(parts) and (commit := os.environ.get("GITHUB_SHA")):
        path = quote(finding.path, errors="surrogateescape")
        anchor = "" if finding.cell else f"#L{finding.line}"
        place = f"[{place}]({'/'.join(parts)}/blob/{commit}/{path}{anchor})"
    message = re.sub(r"&#96;(.+?)&#96;", r"<code>\1</code>", plain(finding.message))
    return f"| {place} | {finding.code} | {finding.confidence} | {message} |\n"


def summary(findings: list[Finding], noun: str) -> str:
    if not findings:
        return f"### detlint: no {noun}s\n"
    text = f"### detlint: {counted(len(findings), noun)}\n\n"
    text += "| place | rule | confidence | finding |\n|---|---|---|---|\n"
    text += "".join(map(row, findings[:_MOST_ROWS]))
    if len(findings) > _MOST_ROWS:
        text += f"\nThe log has the other {len(findings) - _MOST_ROWS}.\n"
    return text + '\nTo accept one, run `detlint allow PATH:LINE --reason "..."`.\n'


def append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8") as stream:
            stream.write(text)


def fail(reason: str) -> int:
    print(f"::error title=detlint::{printable(reason).replace('%', '%25')}")
    append("GITHUB_STEP_SUMMARY", f"### detlint could not run\n\n{plain(reason)}\n")
    return 2


def main() -> int:
    use_utf8()
    try:
        arguments = shlex.split(os.environ.get("INPUT_ARGS", ""))
    except ValueError as error:
        return fail(f"args: {error}")
    ref = chosen_ref()
    # No cache, since a pull request could bring a forged one.
    command = [sys.executable, "-I", "-m", "detlint", "check", "--no-cache", "--format=json"]
    command += [f"--since={ref}"] if ref else []
    done = subprocess.run([*command, *arguments], capture_output=True, encoding="utf-8")
    sys.stderr.write(done.stderr)
    if done.returncode not in (0, 1):
        return fail(done.stderr.strip().rpartition("\n")[2])
    try:
        findings = [Finding(**fields) for fields in json.loads(done.stdout)["data"]["findings"]]
    except (ValueError, LookupError, TypeError):
        return fail("args: the action reads detlint's JSON, so it cannot take flags that change it")
    for finding in findings:
        print(annotation(finding))
    append("GITHUB_STEP_SUMMARY", summary(findings, "new finding" if ref else "finding"))
    append("GITHUB_OUTPUT", f"findings={len(findings)}\n")
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
