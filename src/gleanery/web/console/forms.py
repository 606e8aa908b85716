"""What a form sent, and what is wrong with each field of it."""

import hmac
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from math import isfinite
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from gleanery.errors import GleaneryError, UsageError
from gleanery.events import record
from gleanery.fetch.options import MIB
from gleanery.settings.uploads import Upload
from gleanery.web.rendering import project_of

MAX_UPLOAD_BYTES = 10 * MIB
MAX_BODY_BYTES = 32 * MIB
_MAX_UPLOADS = 50
_GROUPED_DIGITS = re.compile(r"\d{1,3}([, ]\d{3})+")


@dataclass
class Form:
    """A template shows `values` in the fields again, each with its entry in `errors` beside it."""

    values: dict[str, list[str]] = field(default_factory=dict)
    uploads: dict[str, Upload] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    @classmethod
    def holding(cls, values: Mapping[str, str | list[str]]) -> "Form":
        return cls({name: [value] if isinstance(value, str) else value for name, value in values.items()})

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """An error in the block ends it, and becomes this field's message."""
        try:
            yield
        except GleaneryError as error:
            self.errors[name] = str(error)

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def has_any(self, names: list[str]) -> bool:
        return any(map(self.text, names))

    def text(self, name: str) -> str:
        return next(iter(self.all(name)), "").strip()

    def lines(self, name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(str.strip, self.text(name).splitlines()))))

    def choice(self, name: str, choices: Mapping[str, object] | tuple[str, ...]) -> str:
        if (chosen := self.text(name)) not in choices:
            raise UsageError("Choose one of those listed.")
        return chosen

    def number(self, name: str, least: float, most: float) -> float | None:
        """None if the field is blank."""
        if not (text := self.text(name)):
            return None
        try:
            number = float(re.sub("[, ]", "", text) if _GROUPED_DIGITS.fullmatch(text) else text.replace(",", "."))
        except ValueError:
            number = float("nan")
        if not (isfinite(number) and least <= number <= most):
            raise UsageError(f"Give a number from {least:,} to {most:,}.")
        return number

    def upload(self, name: str) -> Upload | None:
        if (upload := self.uploads.get(name)) and len(upload.content) > MAX_UPLOAD_BYTES:
            raise UsageError(f"The file is over {MAX_UPLOAD_BYTES // MIB} MiB. Choose a smaller one.")
        return upload


def csrf_value(request: Request) -> str:
    """A page on another site, or on another port of this machine, can send our cookie but cannot read this."""
    return hmac.new(project_of(request).token("console").encode(), b"csrf", "sha256").hexdigest()


async def read_form(request: Request) -> Form:
    """The query string of a request that only reads; otherwise the body, if one of our pages sent it."""
    if request.method in ("GET", "HEAD"):
        return Form({name: request.query_params.getlist(name) for name in request.query_params})
    form = Form()
    async with request.form(max_files=_MAX_UPLOADS, max_part_size=MAX_UPLOAD_BYTES) as sent:
        for name, value in sent.multi_items():
            if isinstance(value, str):
                form.values.setdefault(name, []).append(value)
            elif value.filename:
                form.uploads[name] = Upload(value.filename, await value.read(MAX_UPLOAD_BYTES + 1))
    is_from_elsewhere = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    if is_from_elsewhere or not hmac.compare_digest(form.text("csrf").encode(), csrf_value(request).encode()):
        raise HTTPException(HTTPStatus.FORBIDDEN, "That form did not come from this console. Open its page again.")
    record("console action", path=request.scope["path"])
    return form


Sent = Annotated[Form, Depends(read_form)]
