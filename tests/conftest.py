import os
from contextlib import ExitStack

import pytest

from tests.loopback import Site
from tests.projects import make_project

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# The crawler obeys these, and all test traffic stays on loopback.
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail any test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


def _refuse_skip(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture
def new_site():
    """Starts sites on loopback, each on a port of its own."""
    with ExitStack() as stack:
        yield lambda pages=(): stack.enter_context(Site(pages))


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def new_project(tmp_path_factory):
    """Makes projects that crawl without pauses. Keywords are settings."""
    return lambda *seeds, **settings: make_project(tmp_path_factory.mktemp("project"), seeds, settings)
