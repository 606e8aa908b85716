"""The token in a sponsored link proves that we showed the advert, and when, so a search need write nothing."""

import hmac
import re
import secrets
from base64 import urlsafe_b64encode
from typing import NamedTuple

LIFETIME = 3600
"""Seconds after a showing in which a click on it can be billed."""

_SIGNATURE_BYTES = 18
_TOKEN = re.compile(r"(([0-9]{1,18})\.([0-9]{1,18})\.([\w-]+))\.([\w-]+)", re.ASCII)


class Impression(NamedTuple):
    """An impression is one showing of an advert, as its token describes it."""

    advert: int
    expires_at: int
    nonce: str
    is_genuine: bool
    """If not, the other fields are only what the token claims."""


def issue(key: bytes, advert: int, now: float) -> str:
    claims = f"{advert}.{int(now) + LIFETIME}.{secrets.token_urlsafe(12)}"
    return f"{claims}.{sign(key, 'impression', claims)}"


def read(key: bytes, token: str) -> Impression | None:
    """The impression in a token, or None if the text does not even look like a token."""
    if not (parts := _TOKEN.fullmatch(token)):
        return None
    claims, advert, expires_at, nonce, signature = parts.groups()
    is_genuine = hmac.compare_digest(signature, sign(key, "impression", claims))
    return Impression(int(advert), int(expires_at), nonce, is_genuine)


def sign(key: bytes, purpose: str, text: str) -> str:
    return urlsafe_b64encode(hmac.digest(key, f"{purpose} {text}".encode(), "sha256")[:_SIGNATURE_BYTES]).decode()
