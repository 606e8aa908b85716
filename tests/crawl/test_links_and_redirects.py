import gzip
import itertools
from pathlib import Path

import pytest

from gleanery.errors import GleaneryError
from tests.loopback import Reply, html, redirect
from tests.projects import configure, harvest

pytestmark = pytest.mark.usefixtures("inline_workers")


def test_each_page_is_fetched_once_however_it_is_linked(site, new_project):
    visitors = itertools.count()

    def linking(title):
        def answer(_):
            visitor = f"{next(visitors):032x}"
            return html(title, f"/a;jsessionid={visitor}", f"/a?PHPSESSID={visitor}", "/a?utm_source=x")

        return answer

    distinct = ["/Doc", "/doc", "/b", "/b/", "/x%2Fy", "/x/y", "/?id=1", "/?id=2", "/i.php?/topic/7/", "/p?flag"]
    broken = ["http://[host", "mailto:a@example.org", " /good\n"]
    site.pages = {target: html(f"Page {target}") for target in [*distinct, "/good", "/~b", "/%7eb"]}
    site.pages |= {
        "/": html("Home", "/a", "/c/../~b#top", "/%7eb", "/photo.JPG", *distinct, *broken),
        "/a": linking("A"),
    }
    project = new_project(site.url)

    assert harvest(project) == {"/", "/a", "/~b", "/good", *distinct}
    assert len(site.asked) == len(set(site.asked)) == 14
    assert project.status().skipped == {"invalid link": 2, "not a page": 1}


def test_redirects_end_in_one_page_or_a_reason(site, new_project):
    site.pages = {
        "/": html("Home", "/a", "/hop0", "/nowhere", "/dir", "/x", "/y", "/z", "/t", "/old", "/cookie", "/file"),
        "/a": redirect("/b"),
        "/b": redirect("/a", 302),
        **{f"/hop{n}": redirect(f"/hop{n + 1}") for n in range(11)},
        "/hop11": html("Far"),
        "/nowhere": Reply(status=302),
        "/dir": redirect("/dir/"),
        "/dir/": html("Folder"),
        "/x": redirect("/t"),
        "/y": redirect("/t", 308),
        "/z": html("Stub", head='<meta http-equiv="refresh" content="0; url=/t">'),
        "/t": html("Target"),
        "/old": redirect("/docs/v2/"),
        "/docs/v2/": html("Docs", "intro"),
        "/docs/v2/intro": html("Intro"),
        "/cookie": lambda request: (
            html("Welcome")
            if request.headers["Cookie"] == "lang=en"
            else redirect("/cookie", 302, **{"Set-Cookie": "lang=en; Path=/"})
        ),
        "/file": redirect(f"file://{__file__}"),
    }
    project = new_project(site.url)

    assert harvest(project) == {"/", "/dir/", "/t", "/docs/v2/", "/docs/v2/intro", "/cookie"}
    assert site.asked.count("/t") == 1
    reasons = [project.why(site.url + path).reason for path in ("/a", "/hop10", "/nowhere", "/file", "/x")]
    assert reasons == [
        "redirect loop",
        "too many redirects",
        "redirect with no target",
        "redirect off the web",
        "redirected",
    ]


def test_every_hop_and_entry_passes_the_checks(site, new_site, new_project):
    private, excluded = new_site({"*": lambda request: html(request.path)}), new_site({"*": html("Excluded")})
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /secret",
        "/sitemap.xml": Reply(f"<urlset><url><loc>{private.url}/listed</loc></url></urlset>", type="text/xml"),
        "/": html("Home", "/to-secret", "/to-private", "/to-excluded", f"http://localhost:{private.server_port}/"),
        "/to-secret": redirect("/secret"),
        "/to-private": redirect(private.url + "/moved"),
        "/to-excluded": redirect(excluded.url + "/"),
    }
    project = new_project(
        site.url, crawl={"scope": "web", "exclude": [excluded.host]}, network={"allow_private": [excluded.host]}
    )

    assert harvest(project) == {"/"}
    assert "/secret" not in site.asked
    assert (private.connections, excluded.connections) == (0, 0)
    for url in (private.url + "/moved", private.url + "/listed"):
        assert "network.allow_private" in project.why(url).detail

    configure(project, network={"allow_private": [private.host]})
    assert {"/moved", "/listed"} <= harvest(project)


def test_credentials_and_cookies_stay_with_their_origin(site, new_site, new_project):
    other = new_site({"/landing": html("Landing")})
    site.pages = {
        "/": lambda request: Reply(html("Members", "/out"), headers={"X-Echo": request.headers["X-Key"]}),
        "/out": redirect(other.url + "/landing", 302, **{"Set-Cookie": "id=dummy-cookie"}),
    }
    headers = {site.url: {"X-Key": "dummy-key", "Cookie": "id=dummy-cookie", "Authorization": "Basic dummy"}}
    project = new_project(site.url, crawl={"scope": "web"}, network={"allow_private": [other.host], "headers": headers})

    assert harvest(project) == {"/", "/landing"}
    assert project.snapshot().private
    assert not any("dummy" in str(seen.headers) for seen in other.log)
    for path in filter(Path.is_file, project.folder.root.glob("*/**/*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert b"dummy-" not in data, path


def test_a_seed_may_gain_www_but_not_move_to_another_site(new_site, new_project, caplog):
    home = "http://www.example.org"
    proxy = new_site(
        {
            "http://example.org/": redirect(home + "/"),
            "http://example.org/moved": redirect("http://example.net/"),
            home + "/": html("Home", *(f"/{n}" for n in range(5))),
            **{f"{home}/{n}": html(f"Page {n}") for n in range(5)},
        }
    )
    project = new_project("http://example.org/", "http://example.org/moved", network={"proxy": proxy.url})

    assert harvest(project) == {"/", "/0", "/1", "/2", "/3", "/4"}
    assert not any("example.net" in target for target in proxy.asked)
    assert "moved to http://example.net/" in caplog.text


def test_scope_is_every_seeds_host_and_a_wider_one_takes_up_what_was_skipped(site, new_site, new_project):
    second = new_site({"/docs/": html("Second"), "/docs/far": html("Far")})
    site.pages = {"/": html("Home", "/docs/a", "/docs-old/", second.url + "/docs/far"), "*": lambda r: html(r.path)}
    project = new_project(site.url, second.url + "/docs/", crawl={"include": ["/docs/"]})

    assert harvest(project) == {"/", "/docs/a", "/docs/", "/docs/far"}
    assert project.why(site.url + "/docs-old/").reason == "out of scope"
    configure(project, crawl={"include": []})
    assert "/docs-old/" in harvest(project)


def test_a_site_crawl_can_grow_into_a_web_crawl(site, new_site, new_project):
    other = new_site({"/far": html("Far")})
    site.pages["/"] = html("Home", other.url + "/far")
    project = new_project(site.url, network={"allow_private": [other.host]})
    project.crawl()
    assert project.why(other.url + "/far").reason == "out of scope"
    assert project.status().skipped == {"out of scope": 1}
    assert project.crawl(scope="web").fetched == 2


def test_with_no_usable_seed_each_reason_is_given(site, new_site, new_project):
    closed = new_site({"/robots.txt": "User-agent: *\nDisallow: /"})
    failing = new_site({"/robots.txt": Reply(status=503)})
    site.pages["/old"] = redirect("/missing")
    with pytest.raises(GleaneryError) as error:
        new_project(site.url + "/old", closed.url, failing.url).crawl()
    lines = str(error.value).splitlines()[1:]
    assert [word in line for word, line in zip(["404", "disallows", "503"], lines, strict=True)] == [True] * 3


def test_the_bytes_and_the_directives_decide_what_is_indexed(site, new_project):
    site.pages = {
        "/": html("Home", "/untyped", "/png", "/noindex", "/header", "/other-bot", "/soft", "/about-404", "/frames"),
        "/untyped": Reply(html("Untyped"), type=None),
        "/png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 8,
        "/noindex": html("Hidden", "/behind", head='<META NAME="ROBOTS" CONTENT="NOINDEX, FOLLOW">'),
        "/behind": html("Behind"),
        "/header": Reply(html("Header"), headers={"X-Robots-Tag": "noindex"}),
        "/other-bot": Reply(html("Other"), headers={"X-Robots-Tag": "otherbot: noindex"}),
        "/soft": html("Page not found", text="Sorry, we could not find /soft."),
        "/about-404": html("What 404 errors are, and how to mend them"),
        "/frames": '<title>Frames</title><frameset><frame src="/framed"></frameset>',
        "/framed": html("Framed"),
    }
    project = new_project(site.url)
    assert harvest(project) == {"/", "/untyped", "/behind", "/other-bot", "/about-404", "/frames", "/framed"}
    assert [project.why(site.url + path).reason for path in ("/noindex", "/soft", "/unlinked")] == [
        "noindex",
        "soft-404",
        "never seen",
    ]


def test_sitemaps_and_feeds_lead_to_unlinked_pages(site, new_project):
    def xml(outer, inner, *paths):
        entries = "".join(
            f"<{inner}><loc>{path if '://' in path else site.url + path}</loc></{inner}>" for path in paths
        )
        return f'<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{outer}>'

    site.pages = {
        "/robots.txt": f"Sitemap: {site.url}/index.xml",
        "/": html("Home", head='<link rel="alternate" type="application/rss+xml" href="/feed">'),
        "/index.xml": xml("sitemapindex", "sitemap", "/index.xml", "/missing.xml", "/page.xml", "/good.xml.gz"),
        "/page.xml": html("Not a sitemap"),
        "/good.xml.gz": Reply(gzip.compress(xml("urlset", "url", "/mapped", "http://example.net/").encode())),
        "/feed": Reply("<rss version='2.0'><channel><item><link>/fed</link></item></channel></rss>", type="text/xml"),
        "/mapped": html("Mapped"),
        "/fed": html("Fed"),
    }
    project = new_project(site.url)
    assert harvest(project) == {"/", "/mapped", "/fed"}
    assert len(site.asked) == len(set(site.asked))
    assert project.status().skipped == {"HTTP 404": 1, "out of scope": 1, "not a sitemap": 1}


def test_a_sitemap_that_robots_name_may_be_on_another_host(site, new_site, new_project):
    store = new_site({"*": html("Not ours")})
    entries = "".join(f"<url><loc>{host.url}/listed</loc></url>" for host in (site, store))
    store.pages["/index.xml"] = f"<sitemapindex><sitemap><loc>{store.url}/1.xml</loc></sitemap></sitemapindex>"
    store.pages["/1.xml"] = f"<urlset>{entries}</urlset>"
    site.pages = {"/robots.txt": f"Sitemap: {store.url}/index.xml", "*": lambda request: html(request.path)}
    assert harvest(new_project(site.url, network={"allow_private": [store.host]})) == {"/", "/listed"}
    assert store.asked == ["/index.xml", "/1.xml"]


def test_an_odd_feed_stops_nothing_and_is_counted(site, new_project):
    ring = "<gml:LinearRing><gml:posList>45.2N 71.9W 46.4N 70.4W</gml:posList></gml:LinearRing>"
    where = f"<georss:where><gml:Polygon><gml:exterior>{ring}</gml:exterior></gml:Polygon></georss:where>"
    spaces = 'xmlns:georss="http://www.georss.org/georss" xmlns:gml="http://www.opengis.net/gml"'
    items = {"/odd": f"<link>/a</link>{where}", "/plain": "<link>/café</link>"}
    site.pages = {
        path: Reply(f'<rss version="2.0" {spaces}><channel><item>{item}</item></channel></rss>', type="text/xml")
        for path, item in items.items()
    }
    site.pages |= {"/": html("Home", *items), "/caf%C3%A9": html("Cafe")}
    project = new_project(site.url)
    assert harvest(project) == {"/", "/caf%C3%A9"}
    assert project.status().skipped == {"broken sitemap": 1}
