"""What the fixtures do not show of frameworks: their advice, and exceptions that predate them."""

import pytest

CLOCKS = {
    "drop the parentheses": """
        import time
        from django.db import models
        models.FloatField(default=time.time())
    """,
    "{{ ds }}": """
        import time
        from airflow import DAG
        DAG("load", description=time.ctime())
    """,
    "workflow.now()": """
        import time
        from temporalio import workflow
        workflow.start_activity("charge", time.time())
    """,
    "move it to the last message": """
        import time
        import anthropic
        anthropic.Anthropic().messages.create(model="m", system=time.ctime(), messages=[])
    """,
}
PROMPTS = """
    import anthropic
    from langchain_core.messages import SystemMessage
    from langchain_openai import ChatOpenAI

    NAMES = {"a", "b", "c"}

    def tools():
        return [{"name": name} for name in NAMES]

    def rules():
        return SystemMessage(", ".join(NAMES))

    def ask():
        anthropic.Anthropic().messages.create(model="m", tools=tools(), messages=[])

    def chat():
        ChatOpenAI().invoke([rules()])
"""
# As `detlint allow` wrote them while prompts were only escapes of the `network` group.
ENTRIES = """
    [[allow]]
    code = "DET101"
    path = "main.py"
    function = "tools"
    expression = "NAMES"
    reaches = ["main.ask"]
    count = 1
    reason = "Known."

    [[allow]]
    code = "DET101"
    path = "main.py"
    function = "rules"
    expression = "NAMES"
    reaches = ["main.chat"]
    count = 1
    reason = "Known."
"""


@pytest.mark.parametrize("advice", CLOCKS)
def test_each_framework_has_its_own_advice(workspace, advice):
    workspace.write({"main.py": CLOCKS[advice]})
    (finding,) = workspace.findings()
    assert advice in finding["message"]


def test_an_entry_for_a_network_escape_covers_the_prompt(workspace):
    workspace.write({"main.py": PROMPTS})
    assert [finding["evidence"] for finding in workspace.findings()] == ["output", "output"]
    workspace.write({"detlint.toml": ENTRIES})
    assert workspace.findings() == []
