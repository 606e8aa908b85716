import re
import shutil
import signal
import socket
import subprocess

import httpx2
import pytest

from gleanery import Project
from gleanery.errors import GleaneryError, UsageError
from gleanery.web.server import serve
from tests.projects import COMMAND, paths
from tests.services import wait_for


def test_a_taken_port_is_named_with_the_way_out(stocked):
    with socket.create_server(("127.0.0.1", 0)) as occupant:
        port = occupant.getsockname()[1]
        with pytest.raises(GleaneryError, match=f"Port {port} .* taken.*--port"):
            serve(stocked.folder.root, port=port)


def test_an_impossible_port_is_a_wrong_call(stocked):
    with pytest.raises(UsageError, match="65535"):
        serve(stocked.folder.root, port=70_000)


def test_several_workers_share_a_port_and_stop_on_interrupt(stocked):
    command = [*COMMAND, "serve", stocked.folder.root, "--port", "0", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+/", line)))
            reply = httpx2.get(f"{url}api/search?q=zebra", timeout=60, trust_env=False)
        finally:
            server.send_signal(signal.SIGINT)
        log = server.stderr.read()

    assert reply.json()["total"] == 1
    assert "Traceback" not in log


def test_a_backup_without_what_builds_make_is_restored_by_starting(stocked, tmp_path):
    left_out = shutil.ignore_patterns("derived", "snapshots")
    restored = Project(shutil.copytree(stocked.folder.root, tmp_path / "restored", ignore=left_out))
    with (daemon := restored.keeper()).in_background():
        wait_for(lambda: daemon.published)

    assert paths(restored) == paths(stocked)
