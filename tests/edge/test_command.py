import json
import os
import re
import subprocess
from contextlib import suppress

import httpx2
import pytest
from click.testing import CliRunner

from gleanery.cli import gleanery
from tests.projects import COMMAND, configure


def run(*words):
    return CliRunner().invoke(gleanery, list(map(str, words)))


def test_the_command_follows_its_origin_and_its_folder_can_be_read(origin, tmp_path):
    configure(origin.project, serve={"replica_token": True})
    folder, token = tmp_path / "edge", run("token", origin.project.folder.root).stdout
    command = [*COMMAND, "edge", folder, "--origin", origin.url, "--port", "0", "--interval", "0.05"]
    command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *command]  # as a script starts a background job
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"GLEANERY_TOKEN": token}
    ) as edge:
        try:
            url = re.search(r"http://\S+", edge.stderr.readline())[0]
            assert "Up to date: 180 pages" in edge.stderr.readline()
            origin.publish(500)
            assert "Up to date: 181 pages" in edge.stderr.readline()
            assert httpx2.get(f"{url}api/search?q=verbs", trust_env=False).json() == origin.search()
            assert httpx2.get(f"{url}console", trust_env=False).status_code == 404
            assert "edge is writing" in run("edge", folder, "--port", 0).stderr
        finally:
            edge.terminate()
            with suppress(subprocess.TimeoutExpired):
                edge.wait(30)
            edge.kill()
    assert edge.returncode == 0

    assert json.loads(run("search", folder, "verbs", "--json").stdout) == origin.search()
    assert run("export", folder).stdout == run("export", origin.project.folder.root).stdout
    assert f"Copy of     {origin.url}" in run("status", folder).stdout
    for words in (["crawl"], ["build"], ["facets"], ["veto", "x"], ["why", "https://example.org/lessons/7"]):
        refused = run(words[0], folder, *words[1:])
        assert (refused.exit_code, "is an edge" in refused.stderr) == (2, True)


def test_a_folder_with_its_own_archive_is_refused_and_left_alone(origin):
    folder = origin.project.folder
    settings = folder.settings.read_text()
    refused = run("edge", folder.root, "--origin", origin.url, "--cache", 5)
    assert (refused.exit_code, "of its own" in refused.stderr) == (2, True)
    assert (folder.settings.read_text(), folder.snapshots.exists()) == (settings, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "needs a server to follow"),
        (["--origin", "search.example.org"], "Write --origin like"),
        (["--origin", "http://127.0.0.1:99999"], "Write --origin like"),
        (["--origin", "file:///tmp"], "Write --origin like"),
        (["--origin", "s3://engines/test", "--cache", 5], "Storage cannot answer"),
        (["--origin", "http://127.0.0.1", "--token", "a\nb"], "not a token"),
    ],
)
def test_a_wrong_call_is_explained_and_makes_nothing(tmp_path, options, message):
    refused = run("edge", tmp_path / "edge", *options)
    assert (refused.exit_code, message in refused.stderr) == (2, True)
    assert not (tmp_path / "edge").exists()
