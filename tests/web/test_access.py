import pytest
from msgspec.structs import replace

from gleanery.demo import practice_web
from gleanery.serve_options import PUBLIC_RATE_LIMIT
from gleanery.web import api, feeds, pages
from gleanery.web.rate_limit import RateLimiter
from tests.projects import configure


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("127.0.0.1", 200),
        ("example.org", 421),
        ("localhost.example.org", 421),
        ("127.0.0.1.example.org:8000", 421),
    ],
)
def test_on_loopback_only_loopback_names_are_answered(client, host, status):
    assert client.get("/api/search", headers={"Host": host}).status_code == status
    assert client.get("/", headers={"Host": host}).status_code == status


def test_settings_open_hosts_and_origins_without_a_restart(copy, serve):
    client = serve(copy)

    def allowed(path, origin):
        return client.get(path, headers={"Origin": origin}).headers.get("access-control-allow-origin")

    assert allowed("/api/search", "https://example.net") is None

    configure(copy, serve={"allowed_hosts": ["Search.example.org"], "cors_origins": ["https://Example.net/"]})

    assert client.get("/", headers={"Host": "search.example.org:443"}).status_code == 200
    assert allowed("/api/search", "https://example.net") == "https://example.net"
    assert allowed("/api/search", "https://example.com") is None
    assert allowed("/", "https://example.net") is None


@pytest.mark.parametrize("path", ["/", "/api/search", "/static/base.css", "/missing", "/?limit=x"])
def test_every_reply_carries_the_content_security_policy(client, path):
    assert client.get(path).headers["content-security-policy"].startswith("default-src 'none'")


@pytest.mark.parametrize(("is_loopback", "status"), [(True, 200), (False, 429)])
def test_by_default_only_a_public_server_limits_rates(stocked, serve, monkeypatch, is_loopback, status):
    monkeypatch.setattr("gleanery.web.server._is_loopback", lambda address: is_loopback)
    monkeypatch.setattr("gleanery.web.gate.monotonic", lambda: 0.0)
    monkeypatch.setattr("gleanery.web.gate.PUBLIC_RATE_LIMIT", 3)
    client = serve(stocked)

    assert [client.get("/api/suggest").status_code for _ in range(4)] == [200, 200, 200, status]


def test_a_set_limit_binds_on_loopback_and_spares_health_checks(copy, serve):
    configure(copy, serve={"rate_limit": 1})
    client = serve(copy)

    first, second = client.get("/"), client.get("/")

    assert (first.status_code, second.status_code) == (200, 429)
    assert 0 < int(second.headers["retry-after"]) <= 60
    assert client.get("/healthz").status_code == 200


def test_an_emptied_token_file_lets_nobody_in(copy, serve):
    client, old = serve(copy), copy.token("console")
    (copy.folder.state / "console.token").write_text("\n")

    assert client.get("/console/setup").status_code == 401
    assert copy.token("console") not in ("", old)


def test_a_proxy_that_the_settings_do_not_name_opens_no_downloads_and_can_sign_in(client, stocked):
    assert client.get("/snapshots/manifest.json").status_code == 200
    assert client.get("/snapshots/manifest.json", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 401
    assert client.get("/", params={"q": "a", "token": stocked.token()}).headers["location"] == "/?q=a"


def test_pages_fetched_with_credentials_need_the_token_on_every_route(new_project, serve):
    with practice_web() as web:
        project = new_project(web.seeds[0], network={"headers": {web.origins["lessons"]: {"Cookie": "member=dummy"}}})
        project.crawl(max_pages=3)
    project.build()
    project.revise(replace(project.settings, network=replace(project.settings.network, headers={})))
    assert project.is_private()
    client, token = serve(project), project.token()
    public = {"/healthz", "/embed", "/range", "/robots.txt", "/opensearch.xml"}
    paths = {route.path for module in (api, feeds, pages) for route in module.router.routes}

    assert {path for path in paths if client.get(path).status_code != 401} == public
    assert client.get("/api/search", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert client.get("/feed", params={"token": token}).status_code == 200
    assert client.get("/?token=wröng", follow_redirects=True).status_code == 401

    signed_in = client.get("/", params={"q": "grammar", "token": token}, follow_redirects=True)

    assert (signed_in.status_code, signed_in.url.query) == (200, b"q=grammar")
    assert client.get("/api/suggest").status_code == 200


@pytest.mark.parametrize("per_minute", [1, 7, PUBLIC_RATE_LIMIT])
def test_the_limiter_allows_a_minute_at_once_and_then_refills(per_minute):
    limiter = RateLimiter()
    waits = [limiter.wait("192.0.2.1", per_minute, now=1000.0) for _ in range(per_minute + 2)]

    assert waits == pytest.approx([0] * per_minute + [60 / per_minute] * 2, abs=0, rel=1e-6)
    assert limiter.wait("192.0.2.2", per_minute, now=1000.0) == 0
    assert limiter.wait("192.0.2.1", per_minute, now=1000.01 + waits[-1]) == 0


def test_one_ipv6_network_is_one_visitor_but_mapped_addresses_are_many():
    limiter = RateLimiter()
    addresses = ["2001:db8::1", "2001:db8::2", "::ffff:192.0.2.1", "::ffff:192.0.2.2"]

    assert [limiter.wait(address, 1, now=0) for address in addresses] == [0, 60, 0, 0]


def test_a_token_that_cannot_be_made_lets_nobody_in(copy, serve):
    (copy.folder.state / "console.token").unlink(missing_ok=True)
    (copy.folder.state / "console.token").mkdir()

    assert serve(copy).get("/console/").status_code == 401
