import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery import urls

BASE = "http://example.org/docs/page"
pieces = st.sampled_from([*"/.?&=;#%:@ ab7~é\\[]", "..", "%7e", "%7E", "%2F", "%25", "%2e", "utm_x=", ";jsessionid=1"])
references = st.lists(pieces, max_size=14).map("".join)


def key(text):
    return urls.key(urls.normalise(text))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("HTTP://Example.ORG:80/a/../%7eb#top", "http://example.org/~b"),
        ("http://example.org", "http://example.org/"),
        ("http://bücher.example.org/", "http://xn--bcher-kva.example.org/"),
        ("https://example.org:443/caf%c3%a9", "https://example.org/café"),
        ("http://example.org/a;jsessionid=9F?PHPSESSID=1&utm_source=x", "http://example.org/a"),
    ],
)
def test_spellings_of_one_page_share_a_key(one, other):
    assert key(one) == key(other)


def test_different_pages_keep_different_keys():
    targets = ["/Doc", "/doc", "/a", "/a/", "/x%2Fy", "/x/y", "/?id=1", "/?id=2", "/?session_id=7", "/?session_id=8"]
    assert len({key("http://example.org" + target) for target in targets}) == len(targets)


@pytest.mark.parametrize(
    "reference", ["http://[host", "http://example.org:99999/", f"http://{'a' * 70}.org/", "mailto:a@b", "javascript:0"]
)
def test_what_is_no_web_address_resolves_to_nothing(reference):
    assert urls.resolve(BASE, reference) is None


def test_a_password_is_dropped():
    assert urls.resolve(BASE, "//user:secret@example.net/a") == "http://example.net/a"


@settings(derandomize=True, max_examples=600, deadline=None)
@given(references)
def test_normalising_twice_changes_nothing(reference):
    url = urls.resolve(BASE, reference) or BASE
    assert urls.normalise(url) == url
    assert urls.key(urls.resolve(url, "#part")) == urls.key(url)
    assert urls.origin(url) + urls.target(url) == url


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("example.org/docs", "https://example.org/docs"),
        (" HTTP://Example.org ", "http://example.org/"),
        ("example.org/go?to=http://example.net", "https://example.org/go?to=http://example.net"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
        ("htp://example.org", None),
        ("two words", None),
        ("url", None),
        ("0.5", None),
        ("12:30", None),
        ("someone@example.org", None),
    ],
)
def test_typed_addresses(text, url):
    assert urls.typed(text) == url


@pytest.mark.parametrize(
    ("prefix", "url", "matches"),
    [
        ("example.org/docs/", "https://www.example.org/docs/a", True),
        ("example.org/docs", "http://example.org/docs?page=2", True),
        ("example.org/docs", "http://example.org/docs-old/", False),
        ("example.org/docs/", "http://example.org.example.net/docs/", False),
        ("example.org", "http://example.org:8080/", False),
        ("*.example.org", "http://a.example.org/x", True),
        ("/private/", "http://example.net/private/x", True),
        ("*/*.pdf", "http://example.net/a/b.pdf", True),
        ("*.pdf", "http://example.net/a/b.pdf", False),
        ("example.org/café", "http://example.org/caf%c3%a9/menu", True),
    ],
)
def test_prefixes(prefix, url, matches):
    assert urls.Prefixes([prefix]).match(url) == matches
