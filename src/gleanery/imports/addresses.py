"""The URLs of imported files. One that is published nowhere gets a URL on localhost, and is served by us."""

from pathlib import PurePath
from urllib.parse import quote

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.urls import LOCAL

SERVED_AT = "/files/"


def served_path(url: str) -> str | None:
    """Where this server offers the file at a URL, with any fragment; None if the URL has a home of its own."""
    return SERVED_AT + url[len(LOCAL) :] if url.startswith(LOCAL) else None


def base_address(typed: str) -> str:
    """The address of a folder, ending in a slash."""
    if (url := urls.typed(typed)) is None or "?" in url:
        raise UsageError(
            f"--base-url {typed!r} is not a folder's web address. Write it like https://example.org/docs/."
        )
    return url.removesuffix("/") + "/"


def file_url(base: str, relative: PurePath) -> str | None:
    return urls.resolve(base, "./" + quote(relative.as_posix(), safe="/!$&'()*+,;=:@", errors="surrogateescape"))
