"""How many varying programs detlint catches, and on how many stable ones it raises an alarm."""

import tempfile
from collections import defaultdict
from pathlib import Path

from program_cases import Case, agrees_with_label, load_cases
from wheels import BenchmarkError, lint


def score_programs(root: Path, only: str) -> int:
    """Print each wrong answer and a line for each set; return how many programs were scored."""
    try:
        cases = [case for case in load_cases(root) if only in case.name and _is_scored(case)]
    except ValueError as error:
        raise BenchmarkError(error) from error
    sets: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        folders = case.source.relative_to(root).parts[:-1]
        sets[folders[0] if folders else "base"].append(case)
    wrong = {case.name for case in cases if not _is_answered(case)}
    for name, members in sorted(sets.items()):
        print(f"programs, {name}: {_summary(members, wrong)}")
    if len(sets) > 1:
        print(f"programs, all: {_summary(cases, wrong)}")
    return len(cases)


def _is_scored(case: Case) -> bool:
    """Only a label that running can confirm counts, and only under the default settings."""
    is_for_test_rules = case.source.parent.name == "assertions"
    return case.run and "detlint.toml" not in case.files and not is_for_test_rules


def _is_answered(case: Case) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        case.write(Path(folder))
        findings = lint(Path(folder))
    if agrees_with_label(case, findings):
        return True
    codes = " ".join(sorted({finding.code for finding in findings})) or "nothing"
    print(f"{case.name}: labelled {case.expect}, found {codes}", flush=True)
    return False


def _summary(cases: list[Case], wrong: set[str]) -> str:
    caught = [case.name not in wrong for case in cases if case.varies]
    alarms = [case.name in wrong for case in cases if not case.varies]
    return (
        f"caught {sum(caught)}/{len(caught)} varying, "
        f"false alarms on {sum(alarms)}/{len(alarms)} stable"
    )
