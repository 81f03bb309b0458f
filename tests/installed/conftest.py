import base64
import hashlib
from textwrap import dedent

import pytest

SITE = "lib/python3.12/site-packages"


@pytest.fixture
def install(workspace, no_workers, monkeypatch, tmp_path):
    """Lays files out as an installer would, in an environment that has no interpreter."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("DETLINT_STRICT", "1")
    workspace.write({"pyproject.toml": ""})

    def install(files, release="kit-1.0", prefix=".venv"):
        digests = {
            name: hashlib.sha256(repr(text).encode()).digest() for name, text in files.items()
        }
        record = "".join(
            f"{n},sha256={base64.b64encode(d).decode()},1\n" for n, d in digests.items()
        )
        everything = {**files, f"{release}.dist-info/RECORD": record}
        workspace.write({f"{prefix}/{SITE}/{name}": text for name, text in everything.items()})
        workspace.write({f"{prefix}/pyvenv.cfg": "", f"{prefix}/bin/python": "not a program"})

    return install


@pytest.fixture
def codes(workspace):
    def codes(program, *flags):
        workspace.write({"main.py": "import kit\n" + dedent(program)})
        return [finding["code"] for finding in workspace.findings(*flags)]

    return codes
