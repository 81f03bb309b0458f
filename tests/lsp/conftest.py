import sys

import pytest_asyncio
from editors import Editor
from pytest_lsp import ClientServerConfig


@pytest_asyncio.fixture
async def editor(workspace):
    """Connected to `detlint lsp` over standard input and output, and not yet initialised."""
    workspace.write({"pyproject.toml": ""})
    client = await ClientServerConfig([sys.executable, "-m", "detlint", "lsp"]).start()
    editor = Editor(client, workspace)
    yield editor
    await editor.quit()
