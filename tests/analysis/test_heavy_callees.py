"""A function that runs too much code to be evaluated for each caller still loses no flow."""

import pytest

from detlint.analysis import Analysis
from detlint.causes import Options
from detlint.domain.summary import LIGHT, MAX_WEIGHT
from detlint.lower import lower_source

PRELUDE = "import dataclasses, io, time\ndef work():\n" + "    done = None\n" * (MAX_WEIGHT + 16)
TO_A_FILE = 'with open("out", "w") as out:\n    generate(out)\n'
TO_A_BUFFER = "out = io.StringIO()\ngenerate(out)\nprint(out.getvalue())\n"
STAMPING = "def generate(out):\n    work()\n    out.write(str({time}))\n"
HANDING_ON = """
def header(out):
    work()
    out.write(str({time}))
def generate(out):
    work()
    header(out)
"""
LISTING = """
def line(out, name):
    out.write(name)
def generate(out):
    work()
    for name in {order}(input().split()):
        line(out, name)
"""
STORING = """
class Message:
    def __init__(self):
        work()
        self.sent = {time}
    def text(self):
        return f"sent {{self.sent}}"
message = Message()
print(message.text())
"""
KEEPING_A_STREAM = """
class Writer:
    def __init__(self, out):
        work()
        self.out = out
    def header(self):
        self.out.write(str({time}))
with open("out", "w") as out:
    Writer(out).header()
"""
OWN_FLOW = (
    """
@dataclasses.dataclass
class Report:
    title: str = ""
    names: {order}[str] = dataclasses.field(default_factory={order})
def bullets(names):
    return ",".join(names)
def render(report):
    some_work()
    return f"{{report.title}}: {{bullets(report.names)}}"
print(render(Report()))
def some_work():
"""
    + "    done = None\n" * (LIGHT + 16)
)
PROGRAMS = {
    "writes to a file": (STAMPING + TO_A_FILE, "DET203"),
    "writes to a buffer": (STAMPING + TO_A_BUFFER, "DET203"),
    "hands the file on": (HANDING_ON + TO_A_FILE, "DET203"),
    "writes through a helper": (LISTING + TO_A_FILE, "DET101"),
    "stores in its instance": (STORING, "DET203"),
    "keeps the file": (KEEPING_A_STREAM, "DET203"),
}


def found(text):
    options = Options(("DET101", "DET203", "DET905"))
    causes = Analysis(options).update({"main.py": lower_source(PRELUDE + text)}, [])
    return [(cause.code, cause.exits[0].evidence, cause.exits[0].doubts) for cause in causes]


@pytest.mark.parametrize(("program", "code"), PROGRAMS.values(), ids=PROGRAMS)
def test_the_flow_reaches_its_output(program, code):
    assert found(program.format(time="time.time()", order="set")) == [(code, "output", ())]
    assert found(program.format(time="0", order="sorted")) == []


def test_knowing_its_caller_does_not_cost_a_function_its_own_flow():
    assert [code for code, *_ in found(OWN_FLOW.format(order="set"))] == ["DET101"]
    assert found(OWN_FLOW.format(order="list")) == []


def test_a_buffer_that_is_never_read_is_no_output():
    assert found(STAMPING.format(time="time.time()") + "generate(io.StringIO())\n") == []
