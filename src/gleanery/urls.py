"""What a URL is: how a link resolves, when two spellings name one page, and which host serves it."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ada_url import join_url
from xxhash import xxh3_64_intdigest

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

LOCAL = "http://localhost/"
"""Imported files that are published nowhere have their URLs here, under their folder's name."""

_CAMPAIGN = r"utm_\w+|[fg]b?clid|gbraid|wbraid|dclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hsenc|_hsmi"
_VISITOR = r"(?:php|asp|j)sess(?:ion)?id\w*|cfid|cftoken|oscsid|zenid"
# A conference has session ids too, so under an ordinary name only a long token counts as a visitor's.
_NOISE_PARAMETER = re.compile(
    rf"(?:{_CAMPAIGN}|{_VISITOR})=|sess(?:ion)?_?id=[0-9a-z]{{16,}}$|s(?:id)?=[0-9a-f]{{32}}$", re.IGNORECASE
)
_VISITOR_IN_PATH = re.compile(rf";(?:{_VISITOR})=[^/;]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_INDEX_FILE = re.compile(r"/(?:index\.\w+)?$")
_ARCHIVE = re.compile(
    r"""(?:/(?:tags?|tagged|category|categories|author|label)/[^/?]+ | /(?:19|20)\d\d/\d\d | /page/\d+(?=/))
    (?:/page/\d+)? (?:/|/index\.html)? $ | \?(?:cat|tag|author|paged)=[^&]+$""",
    re.VERBOSE,
)
_LOCAL_NAME = r"localhost|\d+(?:\.\d+){3}|[a-z][\w-]*(?=:\d)"
_BARE_HOST = re.compile(rf"(?:(?P<local>{_LOCAL_NAME})|(?:[\w-]+\.)+[^\W\d][\w-]+)(?::\d+)?(?:[/?#]|$)", re.IGNORECASE)
_WEB_URL = re.compile(r"(https?://)(?:[^/@]*@)?((?:[^/.]{1,63}\.)*[^/.]{1,63}\.?(?::\d+)?)(/[^?#]*)(\?[^#]*)?")


def resolve(base: str, reference: str) -> str | None:
    """The web address that a link names, or None if it names none.

    The result is what a browser would request, less the password and any visitor or campaign id.
    """
    try:
        parts = _WEB_URL.match(join_url(base, reference))
    except ValueError:
        return None
    if parts is None:
        return None
    scheme, authority, path, query = parts.groups("")
    if ";" in path and (plain := _VISITOR_IN_PATH.sub("", path)) != path:
        return normalise(scheme + authority + plain + query)
    if query:
        kept = [pair for pair in query[1:].split("&") if not _NOISE_PARAMETER.match(pair)]
        query = "?" + "&".join(kept) if any(kept) else ""
    return scheme + authority + path + query


def normalise(url: str) -> str | None:
    """An absolute URL as `resolve` would give it."""
    return resolve(url, url)


def identity(url: str) -> str:
    """One spelling for all that RFC 3986 calls equivalent. It is a key: requests keep the link's own escapes."""
    return _ESCAPE.sub(_plainest, url) if "%" in url else url


def key(url: str) -> int:
    """The URL's identity as a stable, non-negative 63-bit number."""
    return xxh3_64_intdigest(identity(url).encode()) >> 1


def host(url: str) -> str:
    """The host name of a resolved URL, with its port unless that is the default."""
    return url.split("/", 3)[2]


def site(url: str) -> str:
    """A URL's host. Imported folders share one and have nothing else in common, so each is a site, as `host/folder`."""
    _, _, name, *steps = url.split("/", 4)
    return f"{name}/{steps[0]}" if steps[1:] and url.startswith(LOCAL) else name


def origin(url: str) -> str:
    """Scheme and host, with no final slash."""
    return url[: url.index("/", len("https://"))]


def target(url: str) -> str:
    """Path and query, as sent in a request."""
    return url[url.index("/", len("https://")) :]


def without_index(url: str) -> str:
    """One spelling for `/a`, `/a/` and `/a/index.html`, which most servers take for one page."""
    return _INDEX_FILE.sub("", url)


def is_archive(url: str) -> bool:
    """Whether the address is that of a blog's list, such as `/tag/rye/` or `/2020/03/page/2/`."""
    return _ARCHIVE.search(url) is not None


def typed(text: str) -> str | None:
    """The URL that a person means, with or without its scheme; None if the text is no web address."""
    text = text.strip()
    if bare := _BARE_HOST.match(text):
        # A machine with no public name seldom has a certificate.
        return normalise(f"{'http' if bare['local'] else 'https'}://{text}")
    return normalise(text) if re.match(r"https?://", text, re.IGNORECASE) else None


class Prefixes:
    """Parts of the web, as people write them: `example.org/docs` covers `/docs/a`, and not `/docs-old`."""

    def __init__(self, prefixes: Iterable[str]) -> None:
        self._pattern = re.compile("|".join(map(_prefix_pattern, prefixes)) or "(?!)")

    def match(self, url: str) -> bool:
        return self._pattern.match(identity(url)) is not None


@lru_cache(maxsize=65536)
def owner(host: str) -> str:
    """The registered domain: hosts that share it are under one hand. A numeric address stands for itself."""
    name = host.partition(":")[0]
    if name.startswith("[") or name.rpartition(".")[2].isdigit():
        return host
    return _public_suffixes().privatesuffix(name) or host


def _prefix_pattern(prefix: str) -> str:
    name, slash, path = prefix.strip().split("://", 1)[-1].partition("/")
    name = host(typed(name) or f"//{name.lower()}/") if name and "*" not in name else name.lower() or "*"
    path = identity(target(resolve("https://example.org/", f"/./{path}") or "/")) if slash else "/"
    boundary = "" if path.endswith(("/", "=", "?", "*")) else "(?:[/?&]|$)"
    # Atomic groups take each part's first match, so that many stars cost no more than one.
    first, *others = map(re.escape, path.split("*"))
    middle = "".join(f"(?>.*?{part})" for part in others[:-1]) + "".join(f".*{part}" for part in others[-1:])
    hosts = re.escape(name.removeprefix("www.")).replace(r"\*", "[^/]*")
    return rf"https?://(?:www\.)?{hosts}{first}{middle}{boundary}"


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def _plainest(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()
