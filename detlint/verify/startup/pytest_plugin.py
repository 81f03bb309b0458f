# mypy: allow-untyped-defs, allow-untyped-calls
"""Reports what pytest collects and how each test ends, and can hold it to some of the tests."""

import os

from . import exchange, imports


def install(selection):
    """`selection` has the ids of the tests to run, or is None for all."""

    def register_in(module):
        get_config = module.get_config

        def with_plugin(*args, **kwargs):
            config = get_config(*args, **kwargs)
            # Else a test is running pytest, and those tests are that test's business.
            if "PYTEST_CURRENT_TEST" not in os.environ:
                config.pluginmanager.register(_Reporter(selection), "detlint-verify")
            return config

        module.get_config = with_plugin

    imports.after("_pytest.config", register_in)


def _send(*row):
    exchange.send("tests", row)


class _Reporter:
    def __init__(self, selection):
        self._selection = None if selection is None else frozenset(selection)
        self._as_collected = []
        self._is_worker = False

    def pytest_sessionstart(self, session):
        config = session.config
        self._is_worker = hasattr(config, "workerinput")
        # Each run would otherwise push one of the user's kept tmp_path folders out.
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", exchange.FOLDER + "/temporary")
        if self._is_worker or not hasattr(config, "rootpath"):
            _send("session", None)
        else:
            given = config.invocation_params
            root = os.path.relpath(str(config.rootpath), str(given.dir))
            words = [list(map(str, part)) for part in (given.args, config.option.file_or_dir or ())]
            _send("session", (words[0], words[1], root))
        if self._selection and hasattr(config, "stash"):  # pytest 7, as is `collection_path`
            files = {str(config.rootpath / test.split("::")[0]) for test in self._selection}
            config.pluginmanager.register(_OtherFilesSkipper(files))

    def pytest_itemcollected(self, item):
        self._as_collected.append(str(item.nodeid))

    def pytest_collection_finish(self, session):
        config = session.config
        # These shuffle on purpose, and give every xdist worker the same seed.
        shuffled = config.pluginmanager.has_plugin("randomly") or getattr(
            config.option, "random_order_enabled", False
        )
        _send("order", self._as_collected if shuffled else [str(i.nodeid) for i in session.items])
        if self._selection is not None:
            session.items[:] = [item for item in session.items if item.nodeid in self._selection]

    # Before xdist's worker tells its controller what there is to run.
    pytest_collection_finish.pytest_impl = {"tryfirst": True}  # type: ignore[attr-defined]  # noqa: RUF012

    def pytest_collectreport(self, report):
        if report.failed and not self._is_worker:
            _send("uncollected", str(report.nodeid))

    def pytest_runtest_logreport(self, report):
        outcome = str(report.outcome)
        if self._is_worker or (report.when != "call" and report.passed):
            return
        if hasattr(report, "wasxfail") and not report.failed:
            outcome = "xpassed" if report.passed else "xfailed"
        elif report.failed and report.when != "call":
            outcome = "error"
        _send("outcome", str(report.nodeid), outcome)


class _OtherFilesSkipper:
    def __init__(self, files):
        self._files = files

    def pytest_ignore_collect(self, collection_path):
        is_other = str(collection_path) not in self._files and collection_path.name != "__init__.py"
        return True if is_other and collection_path.is_file() else None
