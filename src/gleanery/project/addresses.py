"""Pages' addresses are read here as an operator types them."""

from gleanery import urls
from gleanery.errors import UsageError


def address(typed: str) -> str:
    if (url := urls.typed(typed)) is None:
        raise UsageError(f"{typed!r} is not a web address. Write it like https://example.org/page.")
    return url


def page_key(typed: str) -> int:
    """Equal for all the ways to write one page's address."""
    return urls.key(urls.typed(typed) or typed)
