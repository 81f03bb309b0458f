"""Print a seeded random sample of detlint's findings, with source and trace, to be audited."""

import argparse
import random
import sys
from pathlib import Path

from wheels import BenchmarkError, add_cache_option, lint, unpacked

import detlint
from detlint.source import UnreadableSource, decode_source, split_lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+", metavar="PACKAGE", help="NAME==VERSION or a folder")
    parser.add_argument("--size", type=count, default=100, help="findings to draw (default: 100)")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--context", type=count, default=6, help="lines each side (default: 6)")
    add_cache_option(parser)
    arguments = parser.parse_args()

    try:
        folders = sorted({locate(package, arguments.cache) for package in arguments.packages})
    except (BenchmarkError, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    population = [(folder, finding) for folder in folders for finding in lint(folder)]
    size = min(arguments.size, len(population))
    drawn = sorted(random.Random(arguments.seed).sample(range(len(population)), size))
    for number, index in enumerate(drawn, 1):
        show(number, *population[index], arguments.context)
    represented = {population[index][0] for index in drawn}
    print(
        f"{size} of {len(population)} findings, from {len(represented)} of {len(folders)} "
        f"packages, seed {arguments.seed}"
    )
    return 0


def count(text: str) -> int:
    if int(text) < 0:
        raise argparse.ArgumentTypeError("must not be negative")
    return int(text)


def locate(package: str, cache: Path) -> Path:
    if Path(package).is_dir():
        return Path(package).resolve()
    name, _, version = package.partition("==")
    if not (name and version):
        raise BenchmarkError(f"{package} is neither a folder nor NAME==VERSION")
    return unpacked(name, version, cache)


def show(number: int, folder: Path, finding: detlint.Finding, context: int) -> None:
    print(f"[{number}] {folder.name}/{finding.path}:{finding.line} ({finding.evidence})")
    print(f"{finding.code} {finding.message}")
    excerpt(folder / finding.path, finding.line, context)
    for step in finding.trace:
        print(f"  {step.path}:{step.line}: {step.note}")
        if (step.path, step.line) != (finding.path, finding.line):
            excerpt(folder / step.path, step.line, context // 3)
    print()


def excerpt(path: Path, line: int, context: int) -> None:
    try:
        lines = split_lines(decode_source(path.read_bytes()).text)
    except (OSError, UnreadableSource):
        print("    (the file cannot be read)")
        return
    for number in range(max(1, line - context), min(len(lines), line + context) + 1):
        print(f"  {'>' if number == line else ' '} {number:5} | {lines[number - 1].rstrip()}")


if __name__ == "__main__":
    sys.exit(main())
