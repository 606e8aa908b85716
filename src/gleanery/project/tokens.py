"""Secrets: a project's own, each in a file, and those that an operator gives for another server."""

import logging
import re
import secrets
from contextlib import suppress
from pathlib import Path

from gleanery.errors import UsageError
from gleanery.store.folder import create_file

log = logging.getLogger(__name__)


def own_token(path: Path) -> str:
    """Made when it is first asked for, and again if the file is emptied, as a blank one would let anyone in."""
    with suppress(FileNotFoundError):
        if re.fullmatch(rb"[ -~]+", token := path.read_bytes().strip()):
            return token.decode()
        if token:
            log.warning("%s was damaged, so it has a new token.", path)
        path.unlink()
    path.parent.mkdir(exist_ok=True)
    create_file(path, secrets.token_urlsafe(24).encode(), 0o600)
    return path.read_text().strip()


def given_token(typed: str) -> str:
    """Fit to send in a header."""
    token = typed.strip()
    if not (token.isascii() and token.isprintable()):
        raise UsageError("That is not a token: it holds a line break or a strange character. Copy it again.")
    return token
