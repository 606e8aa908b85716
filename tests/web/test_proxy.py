"""The settings of docs/running.md, with a real nginx in front of the server."""

import html
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import feedparser
import httpx2
import pytest

from gleanery.errors import UsageError
from gleanery.settings import file
from tests.consoles import Console
from tests.projects import configure
from tests.services import wait_for

MANUAL = (Path(__file__).parents[2] / "docs/running.md").read_text()
TEMPORARY = " ".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


def example(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", MANUAL)[1]


@pytest.fixture
def visitor(copy, serve, tmp_path):
    """Makes clients that come through nginx, each from a loopback address of its own."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    copy.folder.settings.write_text(example("toml").replace("example.org", address))
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    saved_as = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run([*request.split(), *saved_as], cwd=tmp_path, check=True, capture_output=True)
    server = example("nginx").replace("443", address).replace("/etc/letsencrypt/live/example.org/", "")
    server = server.replace("127.0.0.1:8000", serve(copy).base_url.netloc.decode())
    process = "daemon off; master_process off; pid nginx.pid; events {}"
    (tmp_path / "nginx.conf").write_text(f"{process} http {{ access_log off; {TEMPORARY} {server} }}")
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    assert nginx, "This test needs nginx."

    def client(number=2):
        trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
        transport = httpx2.HTTPTransport(verify=trust, local_address=f"127.0.0.{number}")
        return httpx2.Client(base_url=f"https://{address}/search/", transport=transport, timeout=60, trust_env=False)

    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
        wait_for((tmp_path / "nginx.pid").exists)
        yield client
        proxy.terminate()


def test_every_link_form_redirect_and_feed_starts_with_the_public_address(visitor, copy):
    client, public = visitor(), copy.settings.serve.public_url
    copy.sponsors.add("grammar", "Offer", "https://shop.example/", "0.50", 10)
    mine = Console(client, copy)
    menu = re.findall(r'href="([^"]+/console/\w*)"', mine.page(""))
    search = "?q=grammar&filter=level:Beginner&limit=3"
    pages = [search, "browse", "docs", "missing", "cached?url=https://example.net/markup", "embed", *menu]

    for path in [*pages, "feed?limit=3", "opensearch.xml"]:
        text = html.unescape(client.get(path).text)
        ours = re.findall(r'(?:href|src|action|data-live|template)="(?!#|https://example\.)([^"]*)"', text)
        assert ours and [link for link in ours if not link.startswith(public)] == [], path
    assert len(menu) > 10
    assert client.get("console").headers["location"] == f"{public}console/"
    assert mine.post("publish").headers["location"].startswith(f"{public}console/")
    assert [(cookie.path, cookie.secure) for cookie in client.cookies.jar] == [("/search/console", True)]
    assert client.get("openapi.json").json()["servers"] == [{"url": public.rstrip("/")}]
    assert feedparser.parse(client.get("feed?q=zebra").content).feed.link == f"{public}?q=zebra"
    assert client.get("snapshots/manifest.json").status_code == 401


def test_visitors_are_told_apart_and_cannot_pose_as_others(visitor, copy, monkeypatch):
    monkeypatch.setattr("gleanery.web.gate.monotonic", lambda: 0.0)
    copy.sponsors.add("grammar", "Offer", "https://shop.example/", "0.50", 10)
    configure(copy, serve={"rate_limit": 4})
    greedy, other = visitor(2), visitor(3)

    def click(client, claim):
        headers = {"X-Forwarded-For": claim}
        [link] = client.get("api/search?q=grammar", headers=headers).json()["sponsored"]
        return client.get(link["click_url"], headers=headers).headers["location"]

    assert [click(greedy, "192.0.2.1"), click(greedy, "192.0.2.2")] == ["https://shop.example/"] * 2
    assert greedy.get("", headers={"X-Forwarded-For": "192.0.2.3"}).status_code == 429
    assert click(other, "192.0.2.1") == "https://shop.example/"
    assert copy.sponsors.report()[0].clicks == 2


def test_forwarded_headers_count_for_nothing_unless_the_proxy_is_trusted(copy, serve, caplog):
    configure(copy, serve={"allowed_hosts": ["search.example.org"], "rate_limit": 1})
    client = serve(copy)

    statuses = [client.get("/", headers={"X-Forwarded-For": f"192.0.2.{n}"}).status_code for n in (1, 2)]

    assert statuses == [200, 429]
    assert "trusted_proxies" in caplog.text


@pytest.mark.parametrize("line", ['public_url = "example.org/search"', 'trusted_proxies = ["nginx"]'])
def test_a_setting_that_could_not_work_is_refused(tmp_path, line):
    (tmp_path / "gleanery.toml").write_text(f"[serve]\n{line}")

    with pytest.raises(UsageError, match=r"public_url|'nginx'"):
        file.load(tmp_path / "gleanery.toml")
