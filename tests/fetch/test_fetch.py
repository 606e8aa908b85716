import asyncio
import gzip
import time
import tracemalloc
import zlib
from email.utils import formatdate

import brotli
import pytest

from gleanery.errors import UsageError
from gleanery.fetch.failure import Failure
from gleanery.fetch.fetcher import Fetcher, Request
from gleanery.fetch.options import NetworkOptions
from gleanery.parse.summary import zstd
from gleanery.records import Capture
from tests.loopback import Reply, html, redirect

PAGE = html("Page").encode()
CHUNKED = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"


def fetch(site, *addresses, request=None, **options):
    async def get_all():
        async with Fetcher(NetworkOptions(**options), [site.url + "/"]) as fetcher:
            full = (address if "://" in address else site.url + address for address in addresses)
            return [await fetcher.get(Request(url, **request or {})) for url in full]

    replies = asyncio.run(get_all())
    return replies if len(replies) > 1 else replies[0]


def raw(data):
    return lambda handler: handler.wfile.write(data) and None


def endless(chunk, pause):
    def answer(handler):
        handler.wfile.write(CHUNKED)
        while not handler.server.closing.wait(pause):
            handler.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    return answer


def test_targets_are_sent_as_they_were_linked(site):
    targets = ["/i.php?/topic/7/", "/p?flag", "/p?b=2&a=1", "/list/page:2", "/x%2Fy", "/%7eb", "/q?a=%3A+b"]
    fetch(site, *targets)
    assert site.asked == targets
    assert site.log[0].headers["User-Agent"].startswith("gleanery/")


def test_a_body_that_never_ends_is_stopped(site):
    site.pages = {"/flood": endless(b"x" * 65536, 0), "/drip": endless(b"x", 0.05)}
    assert fetch(site, "/flood", max_page_mib=1).reason == "too large"
    assert fetch(site, "/drip", fetch_timeout=0.3).reason == "timed out"
    assert len(fetch(site, "/flood", request={"max_bytes": 1000, "cut_short": True}).body) == 1000


@pytest.mark.parametrize(
    "answer",
    [
        raw(b"HTTP/1.1 200 OK\r\nContent-Length: 5000\r\n\r\n" + b"x" * 2000),
        raw(CHUNKED + b"3\r\nabc\r\n"),
        Reply(gzip.compress(PAGE)[:200], headers={"Content-Encoding": "gzip"}),
        Reply(brotli.compress(PAGE)[:200], headers={"Content-Encoding": "br"}),
        Reply(zstd.compress(PAGE)[:200], headers={"Content-Encoding": "zstd"}),
        Reply(PAGE, headers={"Content-Encoding": "gzip"}),
    ],
    ids=["short", "no last chunk", "half a gzip stream", "half of br", "half of zstd", "mislabelled"],
)
def test_a_body_that_is_not_whole_is_a_passing_failure(site, answer):
    site.pages["/"] = answer
    reply = fetch(site, "/")
    assert isinstance(reply, Failure)
    assert reply.passing


def test_every_coding_that_we_offer_is_decoded(site):
    codings = [
        ("gzip", gzip.compress(PAGE)),
        ("gzip", gzip.compress(PAGE[:100]) + gzip.compress(PAGE[100:])),
        ("deflate", zlib.compress(PAGE)),
        ("deflate", zlib.compress(PAGE, wbits=-15)),
        ("br", brotli.compress(PAGE)),
        ("zstd", zstd.compress(PAGE[:100]) + zstd.compress(PAGE[100:])),
    ]
    site.pages = {f"/{n}": Reply(body, headers={"Content-Encoding": name}) for n, (name, body) in enumerate(codings)}
    replies = fetch(site, *site.pages)
    assert [reply.body for reply in replies] == [PAGE] * len(codings)
    assert not any(reply.header("content-encoding") for reply in replies)
    assert set(site.log[0].headers["Accept-Encoding"].split(", ")) == {name for name, _ in codings}


@pytest.mark.parametrize(
    ("coding", "compress"),
    [("gzip", gzip.compress), ("br", lambda data: brotli.compress(data, quality=1)), ("zstd", zstd.compress)],
)
def test_a_small_download_cannot_fill_the_memory(site, coding, compress):
    site.pages["/"] = Reply(compress(b" " * (60 << 20)), headers={"Content-Encoding": coding})
    tracemalloc.start()
    try:
        assert fetch(site, "/", max_page_mib=1).reason == "too large"
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_a_long_header_and_a_closed_connection_are_ordinary(site):
    site.pages["/long"] = Reply(PAGE, headers={"Content-Security-Policy": "x" * 20_000, "X-Name": "caf\xe9"})
    site.pages["/closes"] = raw(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(PAGE), PAGE))
    assert [reply.body for reply in fetch(site, "/long", "/closes", "/long")] == [PAGE] * 3


def test_media_is_dropped_after_its_headers(site):
    site.pages["/listen"] = raw(b"HTTP/1.1 200 OK\r\nContent-Type: audio/mpeg\r\nContent-Length: 9000\r\n\r\n")
    assert fetch(site, "/listen") == Failure("not a page", "audio/mpeg")


def test_only_the_named_private_host_is_dialled(site, new_site):
    other = new_site({"/": PAGE})
    names = [other.url + "/", f"http://localhost:{other.server_port}/"]
    for options in ({}, {"proxy": site.url}):
        refusals = fetch(site, *names, **options)
        assert [refusal.reason for refusal in refusals] == ["private address"] * 2
        assert "network.allow_private" in refusals[0].detail
    assert (other.connections, site.connections) == (0, 0)
    assert fetch(site, names[0], allow_private=(other.host,)).body == PAGE


def test_requests_go_through_the_proxy(site, new_site):
    proxy = new_site({site.url + "/a": PAGE})
    assert fetch(site, "/a", proxy=proxy.url).body == PAGE
    assert site.connections == 0


def test_credentials_go_to_their_origin_only(site, new_site, monkeypatch):
    other = new_site()
    monkeypatch.setenv("SITE_KEY", "dummy")
    headers = {site.url: {"X-Key": "key ${SITE_KEY}"}, other.url.replace("http:", "https:"): {"X-Key": "secure"}}
    ours, theirs = fetch(site, "/", other.url + "/", headers=headers, allow_private=(other.host,))
    assert (site.log[0].headers["X-Key"], other.log[0].headers["X-Key"]) == ("key dummy", None)
    assert (ours.private, theirs.private) == (True, False)


def test_a_default_port_is_the_same_origin():
    assert Fetcher(NetworkOptions(headers={"https://example.org:443": {"Cookie": "a"}})).is_privileged(
        "https://example.org/a"
    )


def test_an_unset_variable_is_named(site):
    with pytest.raises(UsageError, match="NO_SUCH_KEY"):
        fetch(site, "/", headers={site.url: {"X-Key": "${NO_SUCH_KEY}"}})


@pytest.mark.parametrize(("value", "wait"), [("120", 120), ("date", 600), ("-1", None), ("soon", None), ("", None)])
def test_retry_after(site, value, wait):
    value = formatdate(time.time() + 600, usegmt=True) if value == "date" else value
    site.pages["/"] = Reply(status=429, headers={"Retry-After": value})
    assert Failure.of_status(fetch(site, "/")).wait == (wait and pytest.approx(wait, abs=30))


def test_connections_stay_open_to_a_bounded_number_of_hosts(new_site, monkeypatch):
    monkeypatch.setattr("gleanery.fetch.sockets._file_limit", lambda: 16)
    sites = [new_site({"/": PAGE}) for _ in range(4)]
    fetch(sites[0], *(site.url + "/" for site in sites * 2), allow_private=tuple(site.host for site in sites))
    assert [site.connections for site in sites] == [1, 1, 2, 2]


def test_a_date_to_retry_is_in_utc_and_by_the_servers_clock(monkeypatch):
    headers = (("Date", "Sun, 06 Nov 1994 08:00:00 GMT"), ("Retry-After", "Sun Nov  6 08:10:00 1994"))
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        failure = Failure.of_status(Capture("http://example.org/", time.time(), 503, headers, b""))
    time.tzset()
    assert failure.wait == 600


def test_many_headers_and_a_latin_1_location_are_ordinary(site):
    site.pages = {"/many": Reply(PAGE, headers={"Link": ["</a>"] * 300}), "/old": redirect("/caf\xe9")}
    many, moved = fetch(site, "/many", "/old")
    assert (many.body, moved.header("location")) == (PAGE, "/caf%E9")


@pytest.mark.parametrize(
    ("environment", "is_proxied"),
    [
        ({"HTTP_PROXY": "http://{proxy}"}, True),
        ({"http_proxy": "user:dummy@{proxy}", "no_proxy": "example.org,10.0.0.0/8"}, True),
        ({"ALL_PROXY": "http://{proxy}"}, True),
        ({"HTTPS_PROXY": "http://{proxy}"}, False),
        ({"HTTP_PROXY": "http://{proxy}", "NO_PROXY": "example.org, 127.0.0.1"}, False),
        ({"HTTP_PROXY": "http://{proxy}", "NO_PROXY": "127.0.0.0/8"}, False),
        ({"HTTP_PROXY": "http://{proxy}", "NO_PROXY": "*"}, False),
    ],
)
def test_the_environment_names_the_proxy(site, new_site, monkeypatch, environment, is_proxied):
    proxy = new_site()
    for name, value in environment.items():
        monkeypatch.setenv(name, value.format(proxy=proxy.host))
    fetch(site, "/a")
    assert (proxy.connections, site.connections) == (is_proxied, not is_proxied)
    assert any(seen.headers["Proxy-Authorization"] for seen in proxy.log) == ("dummy" in str(environment))


def test_a_socks_proxy_is_refused_and_not_passed_by(site, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{site.host}")
    with pytest.raises(UsageError, match="ALL_PROXY"):
        fetch(site, "/a")


def test_a_sites_cookie_joins_the_operators(site):
    fetch(site, "/", request={"headers": {"Cookie": "seen=1"}}, headers={site.url: {"cookie": "id=dummy"}})
    assert site.log[0].headers.get_all("Cookie") == ["id=dummy; seen=1"]
