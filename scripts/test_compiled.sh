#!/usr/bin/env bash
# Builds the compiled wheel and runs the tests against it. Needs a C compiler. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch/venv"
export PATH="$scratch/venv/bin:$PATH"

DETLINT_COMPILE=1 pip wheel -q --no-deps -w dist/compiled .
pip install -q "$(ls -t dist/compiled/detlint-*.whl | head -n 1)[test]"

# Beside a checkout's own `detlint` folder, some tests would import that.
mkdir "$scratch/checkout"
git ls-files -z -- ':!detlint' | xargs -0 tar -cf - | tar -xf - -C "$scratch/checkout"
cd "$scratch/checkout"
python -c 'import sys, detlint.domain.values as v; sys.exit(v.__file__.endswith(".py"))'
DETLINT_STRICT=1 pytest "$@"
