import re

import pytest

pytestmark = pytest.mark.usefixtures("no_workers")

FILES = {
    "app/__init__.py": "from app.bus import publish\n",
    "app/bus.py": """\
        import kafka
        import requests

        def publish(event):
            requests.post("/", json=event)
            kafka.KafkaProducer().send("events", event)

        class Bag:
            def items(self): ...
        """,
}
MATCHING = ["app.publish", "app.bus.publish", "app.bus.Bag.items", "requests.post"]
MATCHING += ["kafka.KafkaProducer.send"]
NEAREST = {
    "app.bus.publsh": "app.bus.publish",
    "bus.publish": "app.bus.publish",
    "app.bus.Bag.itms": "app.bus.Bag.items",
    "app.bus": "app.bus.Bag",
    "requests.psot": "requests.post",
    "reqests.post": "requests.post",
    "zmq.Socket.write": "",
}


def warnings(workspace):
    status, _, err = workspace.run("--quiet")
    assert status == 0
    pattern = r"detlint: warning: (\S+): '(\S+)' matches nothing[^;\n]*(?:;.* '(\S+)')?\n"
    found = re.findall(pattern, err)
    assert len(found) == err.count("\n")
    return found


def test_a_name_that_matches_nothing_gets_the_nearest_also_from_the_cache(workspace):
    workspace.write({**FILES, "detlint.toml": f"extend-outputs = {[*MATCHING, *NEAREST]}"})
    expected = sorted(("outputs", *pair) for pair in NEAREST.items())
    assert warnings(workspace) == warnings(workspace) == expected


def test_every_setting_that_holds_names_is_checked(workspace):
    settings = """\
        sources = { "app.bus.pubish" = "DET202" }
        sanitizers = ["publish"]
        unordered-types = ["app.bus.Bags", "app.bus.Bag"]
        """
    workspace.write({**FILES, "detlint.toml": settings})
    assert warnings(workspace) == [
        ("sources", "app.bus.pubish", "app.bus.publish"),
        ("sanitizers", "publish", "app.bus.publish"),
        ("unordered-types", "app.bus.Bags", "app.bus.Bag"),
    ]


def test_a_name_need_only_match_in_one_project_that_shares_the_settings(workspace):
    inner = {"inner/pyproject.toml": "", "inner/a.py": ""}
    workspace.write({**FILES, **inner, "detlint.toml": 'sanitizers = ["app.publish"]'})
    assert warnings(workspace) == []
