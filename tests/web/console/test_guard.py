import pytest
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from gleanery.traffic import LoggedSearch
from gleanery.web import server
from gleanery.web.console.guard import REFUSALS_A_MINUTE
from tests.consoles import Console
from tests.projects import configure


@pytest.fixture(scope="module")
def routes(stocked):
    """Read from the application itself, so that a new route is covered."""
    with server._opener(stocked.folder.root, "127.0.0.1") as open_app:
        [console] = [route.app for route in open_app(None).routes if isinstance(getattr(route, "app", None), FastAPI)]
    found = [(method, f"/console{r.path}") for r in iter_route_contexts(console.routes) for method in r.methods]
    assert {("GET", "/console/data/export"), ("POST", "/console/setup")} <= set(found)
    return found


@pytest.mark.parametrize("offered", [None, "wrong", "search", "metrics", "snapshots"])
def test_every_route_refuses_a_visitor_without_the_consoles_token(copy, serve, routes, offered):
    client, before = serve(copy), copy.folder.settings.read_bytes()
    csrf = Console(client, copy).csrf
    client.cookies.clear()
    headers = {"Authorization": f"Bearer {copy.token(offered)}"} if offered else {}

    for method, path in [*routes, ("GET", "/console/missing")]:
        reply = client.request(method, path, headers=headers, data={"csrf": csrf, "name": "level"})
        assert (reply.status_code, csrf in reply.text) == (401, False), path
    assert copy.folder.settings.read_bytes() == before


def test_every_change_needs_a_form_from_the_console_itself(copy, console, routes):
    mine = console(copy)
    for path in [path for method, path in routes if method == "POST"]:
        assert mine.client.post(path).status_code == 403, path
        assert mine.client.post(path, data={"csrf": "é"}).status_code == 403, path
        from_next_port = {"Sec-Fetch-Site": "same-site"}
        assert mine.client.post(path, data={"csrf": mine.csrf}, headers=from_next_port).status_code == 403, path


def test_the_link_moves_its_token_into_a_cookie_that_only_the_console_gets(client, stocked):
    reply = client.get("/console/links", params={"token": stocked.token("console")})
    client.cookies.clear()

    assert reply.headers["location"].endswith("/console/links")
    assert {"HttpOnly", "Path=/console", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    assert "no-store" in reply.headers["cache-control"]
    assert reply.headers["content-security-policy"].startswith("default-src 'none'")
    assert "set-cookie" not in client.get("/console/", params={"token": "wrong"}).headers


def test_the_host_is_checked_even_on_a_public_server(copy, serve, monkeypatch):
    monkeypatch.setattr("gleanery.web.server._is_loopback", lambda address: False)
    configure(copy, serve={"allowed_hosts": ["search.example.org"]})
    client = serve(copy)

    def status(path, host):
        return client.get(path, headers={"Host": host, "Authorization": f"Bearer {copy.token('console')}"}).status_code

    assert status("/", "example.net") == 200
    assert status("/console/", "example.net") == 421
    assert status("/console/", "search.example.org") == status("/console/", "192.0.2.7:8000") == 200


def test_guessing_is_slowed_and_never_locks_the_operator_out(copy, serve, monkeypatch):
    monkeypatch.setattr("gleanery.web.console.guard.monotonic", lambda: 0.0)
    configure(copy, serve={"rate_limit": 1})
    client = serve(copy)

    statuses = [client.get("/console/").status_code for _ in range(REFUSALS_A_MINUTE + 1)]

    assert statuses == [401] * REFUSALS_A_MINUTE + [429]
    assert "Overview" in Console(client, copy).page("")


def test_a_huge_request_gets_a_page_that_says_so(copy, console, monkeypatch):
    monkeypatch.setattr("gleanery.web.console.forms.MAX_BODY_BYTES", 1 << 20)
    reply = console(copy).post("documents", {"files": ("a.txt", b"x" * (2 << 20))})

    assert (reply.status_code, "over 1 MiB, so nothing was saved" in reply.text) == (413, True)


def test_no_page_shows_a_credential_or_takes_text_for_markup(copy, console, routes):
    markup = "<b>x</b>"
    configure(
        copy,
        seeds=["https://user:secret-1@example.org/"],
        network={"proxy": "http://user:secret-2@127.0.0.1:9", "headers": {"https://example.org": {"A": "secret-3"}}},
        search={"pinned": {markup: ["javascript:void(0)"]}},
        facets={"hide": [markup]},
        serve={"title": markup, "introduction": markup, "footer": markup, "site_names": {"example.org": markup}},
    )
    copy.traffic().add([LoggedSearch(markup, 1, 0, f"within={markup}")])
    mine = console(copy)

    for path in [path for method, path in routes if method == "GET" and "export" not in path]:
        text = mine.page(path.removeprefix("/console/"), q="zebra")
        assert not [found for found in ("secret-", markup, 'href="javascript') if found in text], path


def test_an_edges_folder_is_served_with_no_console(copy, serve, site):
    configure(copy, edge={"origin": site.url})
    client = serve(copy)

    assert client.get("/console/", params={"token": copy.token("console")}).status_code == 404
    assert client.get("/metrics").status_code == 404
