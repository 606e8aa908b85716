import json
import os
import secrets
import shutil
import subprocess
import sys

import pytest

from tests.cluster.stories import SMALL_TASKS
from tests.loopback import html
from tests.projects import COMMAND, make_project
from tests.services import Dask, Seaweed, wait_for

MACHINES = ["front", "scheduler", "storage", "site", "worker1", "worker2"]
ADDRESS = {name: f"10.77.0.{number}" for number, name in enumerate(MACHINES, 1)}


@pytest.fixture
def on(processes):
    """A network namespace for each machine, on a bridge that leads nowhere else. Gives each one's command prefix."""
    if not (sys.platform == "linux" and os.geteuid() == 0 and shutil.which("ip")):
        pytest.skip("needs root and iproute2")
    tag = f"gleanery-{secrets.token_hex(3)}"

    def ip(words):
        subprocess.run(["ip", *words.split()], check=True)

    for name in ["switch", *MACHINES]:
        ip(f"netns add {tag}-{name}")
        processes.callback(ip, f"netns delete {tag}-{name}")
    ip(f"-n {tag}-switch link add name hub up type bridge")
    for name in MACHINES:
        ip(f"-n {tag}-switch link add name {name} master hub up type veth peer name wire netns {tag}-{name}")
        ip(f"-n {tag}-{name} address add {ADDRESS[name]}/24 dev wire")
        ip(f"-n {tag}-{name} link set wire up")
        ip(f"-n {tag}-{name} link set lo up")
    return {name: ["ip", "netns", "exec", f"{tag}-{name}"] for name in MACHINES}


def test_machines_that_share_no_folder_crawl_and_build_together(on, processes, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").write_text(html("Home", *(f"/{n}.html" for n in range(60))))
    for n in range(60):
        (tmp_path / "site" / f"{n}.html").write_text(html(f"Page number{n}"))
    web = processes.start(*on["site"], sys.executable, "-u", "-m", "http.server", "-b", ADDRESS["site"], "-d", "site")

    folder = tmp_path / "project"
    folder.mkdir()
    dask = Dask(processes, ADDRESS["scheduler"], on["scheduler"])
    hide_project = ["sh", "-c", 'mount -t tmpfs -o ro none "$0" && exec "$@"', folder]
    for name in ("worker1", "worker2"):
        dask.add_worker(ADDRESS[name], [*on[name], *hide_project], wait=False)
    storage = Seaweed(processes, host=ADDRESS["storage"], prefix=on["storage"])
    make_project(folder, [f"http://{ADDRESS['site']}:8000/"], SMALL_TASKS | {"storage": storage.settings})
    dask.wait()
    wait_for(lambda: "Serving" in web.log.read_text())

    def front(*words):
        return subprocess.check_output([*on["front"], *COMMAND, words[0], folder, *words[1:]], timeout=200)

    front("crawl", "--cluster", dask.address, "--per-host", "8")
    front("build", "--cluster", dask.address)

    assert json.loads(front("search", "", "--json"))["total"] == 61
    assert json.loads(front("search", "number17", "--json"))["hits"][0]["url"].endswith("/17.html")
    visitors = {line.split()[0] for line in web.log.read_text().splitlines() if '"GET ' in line}
    assert visitors and visitors <= {ADDRESS["worker1"], ADDRESS["worker2"]}
    assert not any((folder / "archive").iterdir())
    assert not any(path.is_file() for path in (folder / "derived").rglob("*"))
