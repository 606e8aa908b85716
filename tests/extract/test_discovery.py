import gzip

import pytest

from gleanery.extract.discovery import MAX_DECODED, ListedUrl, listed

URL = "https://example.org/news/list.xml"
PAGES = ["https://example.org/a?x=1&y=2", "https://example.org/b"]
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'


def sitemap(locations, namespace="http://www.sitemaps.org/schemas/sitemap/0.9"):
    entries = "".join(f"<url><loc>\n{location} </loc></url>" for location in locations)
    return f'{DECLARATION}<urlset xmlns="{namespace}">{entries}</urlset>'.encode()


ESCAPED = [page.replace("&", "&amp;") for page in PAGES]


@pytest.mark.parametrize(
    "body",
    [
        sitemap(ESCAPED),
        gzip.compress(sitemap(ESCAPED), mtime=0),
        gzip.compress(gzip.compress(sitemap(ESCAPED), mtime=0), mtime=0),
        gzip.compress("\r\n".join(PAGES).encode("utf-8-sig"), mtime=0),
        b"\xef\xbb\xbf\n\n" + sitemap(ESCAPED),
        sitemap(f"<![CDATA[{page}]]>" for page in PAGES),
        sitemap(ESCAPED, "http://www.google.com/schemas/sitemap/0.84"),
    ],
    ids=["xml", "gzip", "gzip twice", "text", "blank line", "cdata", "old namespace"],
)
def test_the_bytes_decide_the_format(body):
    assert [page.url for page in listed(body, URL).pages] == PAGES


def test_an_index_lists_sitemaps():
    listing = listed(b"<sitemapindex><sitemap><loc>/child.xml</loc></sitemap></sitemapindex>", URL)
    assert (listing.pages, listing.sitemaps) == ((), ("https://example.org/child.xml",))


def test_images_and_impossible_dates_are_left_out():
    body = (
        b"<urlset><url><image:image><image:loc>/i.png</image:loc></image:image><loc>/a</loc>"
        b"<lastmod>2024-05-06T07:08:09Z</lastmod></url><url><loc>/b</loc><lastmod>2024-13-45</lastmod></url></urlset>"
    )
    assert listed(body, URL).pages == (
        ListedUrl("https://example.org/a", "2024-05-06"),
        ListedUrl("https://example.org/b"),
    )


@pytest.mark.parametrize(
    ("root", "content"), [("urlset", "<url><loc>/a&e;</loc></url>"), ("rss", "<item><link>/a&e;</link></item>")]
)
def test_external_entities_are_never_loaded(tmp_path, root, content):
    (file := tmp_path / "entity").write_text("loaded")
    body = f'<!DOCTYPE {root} [<!ENTITY e SYSTEM "{file.as_uri()}">]><{root}>{content}</{root}>'
    [page] = listed(body.encode(), URL).pages
    assert "loaded" not in page.url


def test_a_torn_sitemap_gives_what_came_before():
    listing = listed(sitemap(ESCAPED)[:-25], URL)
    assert [page.url for page in listing.pages] == PAGES[:1]
    assert "malformed" in listing.problem


def test_decoding_stops_at_the_limit():
    assert "50 MiB" in listed(gzip.compress(b"<urlset>" + b" " * MAX_DECODED, 1), URL).problem


def test_rss_links_and_permalinks():
    body = b"""<rss version="2.0"><channel><link>/</link>
        <item><link>one</link><pubDate>Mon, 06 May 2024 07:08:09 GMT</pubDate></item>
        <item><guid>https://example.org/two</guid></item>
        <item><guid isPermaLink="false">https://example.org/id</guid></item></channel></rss>"""
    assert listed(body, URL).pages == (
        ListedUrl("https://example.org/news/one", "2024-05-06"),
        ListedUrl("https://example.org/two"),
    )


def test_atom_honours_xml_base():
    body = b"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://example.org/blog/">
        <entry xml:base="2024/"><id>urn:x:1</id><link rel="edit" href="/edit"/><link href="three"/></entry></feed>"""
    assert listed(body, URL).pages == (ListedUrl("https://example.org/blog/2024/three"),)


@pytest.mark.parametrize(
    "body", [b"", b"<!doctype html><p>urlset", b"\x1f\x8bnoise", b"https://example.org/ is a site.\nIt has pages."]
)
def test_other_bodies_are_not_lists(body):
    assert listed(body, URL) is None
