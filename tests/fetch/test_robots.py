import pytest

from gleanery.fetch import robots


def allows(text, path):
    body = text if isinstance(text, bytes) else text.encode()
    return robots.parse(body[: robots.MAX_BYTES]).allow("http://example.org" + path)


@pytest.mark.parametrize(
    "body",
    [
        b"\xef\xbb\xbfUser-agent: *\nDisallow: /a",
        b"User-agent: *\rDisallow: /a\r",
        b"User-agent: *\njunk line\n# caf\xe9\nDisallow: /a # reason",
        b"User-agent: *\n" + b"# padding\n" * 50_000 + b"Disallow: /a\n" + b"# padding\n" * 150_000,
    ],
    ids=["byte order mark", "bare returns", "junk", "large"],
)
def test_every_readable_rule_applies(body):
    assert not allows(body, "/a")
    assert allows(body, "/b")


def test_our_groups_merge_and_no_other_applies():
    text = """
        User-agent: glean\nDisallow: /prefix
        User-agent: Gleanery/1.0\nSitemap: http://example.org/map.xml\nUser-agent: other\nDisallow: /one
        User-agent: *\nDisallow: /
        User-agent: GLEANERY\nDisallow: /two
    """
    assert [allows(text, path) for path in ("/one", "/two", "/prefix", "/else")] == [False, False, True, True]
    assert robots.parse(text.encode()).sitemaps == ("http://example.org/map.xml",)


def test_a_group_named_by_a_prefix_of_our_token_is_not_ours():
    assert not allows("User-agent: glean\nAllow: /\n\nUser-agent: *\nDisallow: /", "/a")


def test_our_empty_group_allows_all():
    assert allows("User-agent: gleanery\nDisallow:\nUser-agent: *\nDisallow: /", "/a")


def test_the_longest_match_wins_and_a_tie_allows():
    denied = ["/a", "/*.pdf$", "/*%2F", "/café", "/*q=*sort", "/tie"]
    text = "User-agent: *\nAllow: /a/b\nAllow: /tie\n" + "".join(f"Disallow: {path}\n" for path in denied)
    assert all(allows(text, path) for path in ("/a/b", "/x/y", "/tie"))
    assert not any(allows(text, path) for path in ("/a/c", "/f.pdf", "/caf%C3%A9", "/l?q=%3Asort"))


def test_an_escaped_letter_never_widens_what_is_allowed():
    assert not allows("User-agent: *\nDisallow: /\nAllow: /%6Fpen", "/open")
    assert not allows("User-agent: *\nDisallow: /%73hut", "/shut")


@pytest.mark.parametrize(("value", "delay"), [("2.5", 2.5), ("abc", 0), ("-1", 0), ("inf", 0)])
def test_crawl_delay(value, delay):
    assert robots.parse(f"User-agent: *\nCrawl-delay: {value}".encode()).delay == delay
