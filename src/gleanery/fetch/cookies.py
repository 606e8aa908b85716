"""Keep the cookies that a site sets to see whether a visitor takes them."""

from gleanery.records import Capture

MAX_COOKIES = 50
_LONGEST = 4096

Jar = dict[str, str]


def set_by(reply: Capture) -> Jar:
    """Read them as RFC 6265, 5.2 does. Python's own parser drops values that hold spaces, quotes or JSON."""
    pairs = (value.partition(";")[0] for name, value in reply.headers if name.lower() == "set-cookie")
    parts = (pair.partition("=") for pair in pairs if len(pair) <= _LONGEST and pair.isprintable())
    return {name.strip(): value.strip() for name, equals, value in parts if equals and name.strip()}


def merged(jar: Jar, newer: Jar) -> Jar:
    return dict([*(jar | newer).items()][-MAX_COOKIES:])


def header(jar: Jar) -> str:
    return "; ".join(f"{name}={value}" for name, value in jar.items())
