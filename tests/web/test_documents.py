import json
import socket
from contextlib import suppress

import httpx2
import pytest

from tests.loopback import html, prose
from tests.projects import COMMAND, gleanery, make_project, paths
from tests.services import Processes, free_port, kill, wait_for
from tests.web.conftest import serving

API = "/api/documents"
BASE = "https://example.org/"


def lines(*names, word="pushed"):
    records = ({"url": BASE + name, "title": name, "text": f"{word} {prose(name)}"} for name in names)
    return "\n".join(map(json.dumps, records))


def found(client, word):
    with suppress(httpx2.TransportError):
        return {
            hit["url"].removeprefix(BASE)
            for hit in client.get("/api/search", params={"q": word}).json().get("hits", ())
        }
    return None


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("fed"))


@pytest.fixture(scope="module")
def client(project):
    with serving(project) as client:
        client.headers["Authorization"] = f"Bearer {gleanery('token', project.folder.root, '--write').stdout.strip()}"
        yield client


def test_pushes_and_deletions_are_published_and_exported_as_changes(project, client):
    assert client.post(API, content=lines("kept", "edited", "deleted")).json()["added"] == 3
    wait_for(lambda: found(client, "pushed") == {"kept", "edited", "deleted"})
    snapshot = client.get("/api/search").json()["snapshot"]

    reply = client.post(API, content=lines("kept") + "\n" + lines("edited", "new", word="later")).json()
    assert [reply[count] for count in ("added", "changed", "unchanged")] == [1, 1, 1]
    assert client.delete(API, params={"url": BASE + "deleted"}).status_code == 200
    wait_for(lambda: found(client, "pushed") == {"kept"} and found(client, "later") == {"edited", "new"})
    assert client.delete(API, params={"url": BASE + "deleted"}).status_code == 404

    changes = [*map(json.loads, gleanery("export", project.folder.root, "--since", snapshot).stdout.splitlines())]
    assert changes[0] == {"url": BASE + "deleted", "deleted": True}
    assert [change["title"] for change in changes[1:]] == ["edited", "new"]


def test_a_wrong_request_changes_nothing(project, client):
    before = sorted(project.folder.archive.rglob("*.gz*"))
    token = project.token("write")
    for wrong in ({"Authorization": ""}, {"Authorization": f"Bearer {project.token('snapshots')}"}):
        assert client.post(API, content=lines("a"), headers=wrong).status_code == 401
        assert client.delete(API, params={"url": BASE + "kept", "token": token}, headers=wrong).status_code == 401
    refusal = client.post(API, content=lines("a", "b") + '\n{"title": "no address"}')
    assert (refusal.status_code, refusal.json()["detail"]) == (400, 'Nothing was changed: line 3: it has no "url".')
    assert client.post(API).status_code == client.delete(API).status_code == 400
    assert client.delete(API, params={"url": BASE + "never"}).status_code == 404
    assert sorted(project.folder.archive.rglob("*.gz*")) == before


def test_too_large_a_body_is_refused_before_it_is_sent(client):
    head = f"POST {API} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {client.headers['Authorization']}\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: {1 << 30}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_imported_file_is_a_download_for_as_long_as_it_is_in_the_results(project, client, tmp_path):
    (folder := tmp_path / "my files").mkdir()
    (folder / "café #1.html").write_text(page := html("Menu", head="<script>alert(1)</script>"))
    project.add(folder)
    wait_for(lambda: found(client, "menu"))
    [hit] = client.get("/api/search?q=menu").json()["hits"]

    reply = client.get(hit["link"])
    assert (reply.text, reply.headers["content-type"]) == (page, "application/octet-stream")
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''caf%C3%A9%20%231.html"
    assert "sandbox" in reply.headers.get_list("content-security-policy")

    client.delete(API, params={"url": hit["url"]})
    wait_for(lambda: not found(client, "menu"))
    assert client.get(hit["link"]).status_code == 404


def test_a_push_is_published_during_a_crawl_and_survives_a_kill(site, new_project, tmp_path):
    site.pages["*"] = lambda asked: html(asked.path, f"/{len(site.log)}")
    project, port = new_project(site.url, crawl={"delay": 0.2}), free_port()
    headers = {"Authorization": f"Bearer {project.token('write')}"}
    with (
        Processes(tmp_path) as processes,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60, trust_env=False) as client,
    ):
        server = processes.start(*COMMAND, "run", project.folder.root, "--port", port)
        wait_for(lambda: found(client, ""))
        client.post(API, content=lines("during")).raise_for_status()
        wait_for(lambda: found(client, "pushed"))
        client.post(API, content=lines("acknowledged")).raise_for_status()
        kill(server)
    project.build()
    assert {"/during", "/acknowledged"} < paths(project)
