"""The HTML report, in a real browser."""

import shlex
import shutil

import pytest
from built_causes import cause, reported, step, way_out

from detlint.report.formats import Report, render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH; .ci/run installs it"),
    pytest.mark.usefixtures("no_workers"),
]

FILES = {
    "app/tags.py": 'def tags():\n    """Not\n    for ever."""\n    return list({"a", "b"})\n',
    "app/main.py": "import time\nfrom tags import tags\nprint(tags(), time.time())\n",
    "it's here/run.py": "print(list({'c', 'd'}))\n",
}


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=CHROMIUM, args=flags) as launched:
            yield launched


@pytest.fixture
def show(browser, workspace):
    """Opens a report. It must load nothing else, and raise no error."""
    problems = []
    with browser.new_context(offline=True, permissions=["clipboard-read"]) as context:
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", problems.append)
        page.on("request", lambda r: r.url.endswith("/report.html") or problems.append(r))

        def open_report(text=None):
            workspace.write({"report.html": (text or workspace.run("--format=html").out).encode()})
            page.goto((workspace.root / "report.html").as_uri())
            return page

        yield open_report
    assert problems == []


def rows(page):
    return page.locator("details:not([hidden]) .rule").all_text_contents()


def counts(page):
    return {
        label.locator(".name").text_content(): int(label.locator(".count").text_content())
        for label in page.locator("fieldset label").all()
    }


def test_counts_groups_and_filters(workspace, show):
    workspace.write(FILES)
    page = show()
    assert counts(page) == {
        "DET101 set-order": 2,
        "DET203 clock": 1,
        "high": 3,
        "app": 2,
        "it's here": 1,
    }
    assert page.locator("h2 .place").all_text_contents() == ["app/main.py:3", "it's here/run.py:1"]
    page.get_by_label("DET101").check()
    assert (rows(page), counts(page)["app"]) == (["DET101", "DET101"], 1)
    page.get_by_role("searchbox").fill("RUN.py")
    assert page.get_by_role("status").text_content() == "1 of 3 findings"
    page.get_by_role("button", name="Clear filters").click()
    assert len(rows(page)) == 3


def test_the_keyboard_leads_to_a_route_and_a_command_that_works(workspace, show):
    workspace.write(FILES)
    page = show()
    for key in ("/", *"set-order", "Enter", "Enter"):
        page.keyboard.press(key)
    route = page.locator("details[open]:not([hidden])")
    assert route.locator("li .place").first.text_content() == "app/tags.py:4 in tags"
    assert "".join(route.locator("li").first.locator(".mark").all_text_contents()) == '{"a", "b"}'
    assert route.locator("li").first.locator(".k").all_text_contents() == ["return"]
    assert "sorted" in route.locator(".remedy").text_content()
    for key in ("j", "Enter", "Tab", *"Bob's", "Tab", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Copied").wait_for()
    _, *command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert workspace.run(*command).status == 0
    assert "Bob's" in workspace.read("detlint.toml")
    assert workspace.places("it's here") == []


def test_the_theme_follows_the_system_and_the_button(show):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    page = show()
    assert (page.get_by_role("main").text_content(), is_dark()) == ("No findings.", False)
    page.emulate_media(color_scheme="dark")
    page.reload()
    assert is_dark()
    page.get_by_role("button", name="Light theme").click()
    assert not is_dark()


def test_source_text_stays_text(workspace, show):
    markup = "</script><!--<script><img src=x onerror=alert(1)>&amp;$style"
    workspace.write({"<img src=y>/<b>.py": f"print(list({{'a', '{markup}'}}))\n"})
    page = show()
    assert page.locator("img, b").count() == 0
    assert markup in page.locator("pre").first.text_content()
    assert "<img src=y>/<b>.py:1" in page.locator("summary").text_content()


def test_a_large_report_draws_only_the_routes_that_are_opened(workspace, show):
    files = {f"m{number}.py": "print(tags)\n" * 50 for number in range(40)}
    places = [step(files, name, "tags", nth) for name in files for nth in range(50)]
    causes = [cause(place, way_out("a.f", place)) for place in places]
    page = show(render("html", Report(reported(workspace, files, causes))))
    assert (page.locator("details").count(), page.locator("pre").count()) == (2000, 1)
    page.get_by_role("searchbox").fill("m39.py:50")
    page.locator("details:not([hidden]) summary").click()
    assert page.locator("pre").count() == 2
