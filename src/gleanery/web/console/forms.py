"""A form holds what a browser sent, and what is wrong with each field of it."""

import hmac
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from msgspec import json
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect
from xxhash import xxh64_hexdigest

from gleanery.errors import GleaneryError, UsageError
from gleanery.events import record
from gleanery.fetch.options import MIB
from gleanery.settings.uploads import Upload
from gleanery.typed_files import read_number
from gleanery.web.rendering import project_of

MAX_UPLOAD_BYTES = 10 * MIB
"""Of a file that goes into the settings. Documents have the limits of an import."""
MAX_BODY_BYTES = 200 * MIB
MAX_FILES = 2000
_MAX_FIELDS = 5000
_FURTHEST_ROW = 1_000_000


@dataclass
class Form:
    """A template shows a form's `values` in the fields again, each with its entry in `errors` beside it."""

    values: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, list[UploadFile]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    @classmethod
    def holding(cls, values: Mapping[str, str | list[str]]) -> "Form":
        return cls({name: [value] if isinstance(value, str) else value for name, value in values.items()})

    @property
    def notes(self) -> list[str]:
        """These say what was not used. They are hidden fields, so that they last until the form is saved."""
        return self.values.setdefault("note", [])

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """An error in the block ends it, and becomes this field's message."""
        try:
            yield
        except GleaneryError as error:
            self.errors[name] = str(error)
            # A browser forgets a chosen file, and the next Save would go through without it.
            self.notes.extend(f"{file.filename} was not used. {error}" for file in self.files.get(name, []))

    def rebase(self, saved: Mapping[str, str]) -> None:
        """Give each field that was not edited its saved value, so that an old tab undoes no change made since.

        The hidden fields named `opened` hold a digest of each value as the page showed it.
        """
        opened = set(self.all("opened"))
        for name, value in saved.items():
            if name not in self.values or _digest([name, self.text(name)]) in opened:
                self.values[name] = [value]
        self.values["opened"] = [_digest([name, value.strip()]) for name, value in saved.items()]

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def has_any(self, names: list[str]) -> bool:
        return any(map(self.text, names))

    def text(self, name: str) -> str:
        return next(iter(self.all(name)), "").replace("\r\n", "\n").strip()

    def lines(self, name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(str.strip, self.text(name).splitlines()))))

    def choice(self, name: str, choices: Mapping[str, object] | tuple[str, ...]) -> str:
        if (chosen := self.text(name)) not in choices:
            raise UsageError("Choose one of those listed.")
        return chosen

    def number(self, name: str, least: float, most: float, whole: bool = False) -> float | None:
        """Give None if the field is blank. A number that could be read two ways is refused."""
        if not (text := self.text(name)):
            return None
        if not least <= (number := float(read_number(text, whole))) <= most:
            raise UsageError(f"Give a number from {least:,} to {most:,}.")
        return number

    def offset(self, name: str = "offset") -> int:
        """Give the row at which a page of a long list starts."""
        return int(self.number(name, 0, _FURTHEST_ROW, whole=True) or 0)

    def upload(self, name: str, limit: int = MAX_UPLOAD_BYTES) -> Upload | None:
        for sent in self.files.get(name, []):
            if len(content := sent.file.read(limit + 1)) > limit:
                raise UsageError(f"The file is over {limit // MIB} MiB. Choose a smaller one.")
            upload = Upload(sent.filename or "", content)
            self.notes[:] = [note for note in self.notes if not note.startswith((f"{upload.name} ", f"{upload.name},"))]
            return upload
        return None


def csrf_value(request: Request) -> str:
    """A page on another site, or on another port of this machine, can send our cookie but cannot read this."""
    return hmac.new(project_of(request).token("console").encode(), b"csrf", "sha256").hexdigest()


async def read_form(request: Request) -> AsyncIterator[Form]:
    """Give the query string of a request that only reads; otherwise the body, if one of our pages sent it."""
    if request.method in ("GET", "HEAD"):
        yield Form({name: request.query_params.getlist(name) for name in request.query_params})
        return
    _check_size(request)
    try:
        sent = await request.form(max_files=MAX_FILES, max_fields=_MAX_FIELDS, max_part_size=MAX_UPLOAD_BYTES)
    except ClientDisconnect:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "The form was cut short.") from None
    try:
        form = Form()
        for name, value in sent.multi_items():
            if isinstance(value, str):
                form.values.setdefault(name, []).append(value)
            elif value.filename:
                form.files.setdefault(name, []).append(value)
        is_from_elsewhere = request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
        if is_from_elsewhere or not hmac.compare_digest(form.text("csrf").encode(), csrf_value(request).encode()):
            raise HTTPException(HTTPStatus.FORBIDDEN, "That form did not come from this console. Open its page again.")
        request.state.form_id = _digest([request.scope["path"], form.values])
        record("console action", path=request.scope["path"])
        yield form
    finally:
        await sent.close()


def _digest(value: object) -> str:
    return xxh64_hexdigest(json.encode(value))


def _check_size(request: Request) -> None:
    """The server reads no more of a body than was declared, and browsers always declare a form's length."""
    if "transfer-encoding" in request.headers:
        raise HTTPException(HTTPStatus.LENGTH_REQUIRED, "Send the form with its length.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        message = f"That is over {MAX_BODY_BYTES // MIB} MiB, so nothing was saved. Go back, and send less at a time."
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


Sent = Annotated[Form, Depends(read_form)]
