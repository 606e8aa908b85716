import pytest

from tests.services import CREDENTIALS, Dask, Processes


@pytest.fixture(autouse=True)
def credentials(monkeypatch):
    for name, value in CREDENTIALS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def processes(tmp_path):
    with Processes(tmp_path) as started:
        yield started


@pytest.fixture
def dask(processes):
    cluster = Dask(processes)
    for _ in range(2):
        cluster.add_worker(wait=False)
    cluster.wait()
    return cluster
