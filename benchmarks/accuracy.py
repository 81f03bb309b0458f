"""Measure detlint's accuracy on labelled programs and on bugs that real projects fixed.

The method is in benchmarks/README.md.
"""

import argparse
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
# The tests' reader and judge of labelled programs are used here too, so the two cannot disagree.
sys.path.append(str(HERE.parent / "tests"))

from bug_scores import score_bugs  # noqa: E402
from program_cases import PROGRAMS  # noqa: E402
from program_scores import score_programs  # noqa: E402
from wheels import BenchmarkError, add_cache_option  # noqa: E402


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["programs", "bugs"], help="default: both")
    parser.add_argument("--only", default="", metavar="TEXT", help="names that contain this")
    parser.add_argument("--programs", type=Path, default=PROGRAMS, metavar="FOLDER")
    parser.add_argument("--bugs", type=Path, default=HERE / "bugs.toml", metavar="FILE")
    add_cache_option(parser)
    arguments = parser.parse_args()

    scored = 0
    try:
        if arguments.part != "bugs":
            scored += score_programs(arguments.programs, arguments.only)
        if arguments.part != "programs":
            scored += score_bugs(arguments.bugs, arguments.only, arguments.cache)
    except (BenchmarkError, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    if not scored:
        parser.error("no program or bug was selected")
    return 0


if __name__ == "__main__":
    sys.exit(main())
