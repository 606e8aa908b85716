"""Lists of seeds, vocabularies, logos and style sheets arrive as bytes, under names that are not to be trusted."""

import hashlib
import re
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path, PureWindowsPath
from typing import Literal, NamedTuple, TypeVar

from gleanery.errors import UsageError
from gleanery.store.folder import Folder, replace_file

T = TypeVar("T")
Kind = Literal["ontologies", "look"]
"""The folders under inputs/ in which uploads are kept."""

_LONGEST_STEM, _LONGEST_SUFFIX = 40, 10
_IMAGE_OPENINGS = {
    "image/png": re.compile(rb"\x89PNG\r\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/svg+xml": re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<[?!][^<]*)*+<svg\b"),
}


class Upload(NamedTuple):
    """An upload is a small file that a browser sent."""

    name: str
    content: bytes

    @property
    def safe_name(self) -> str:
        """It has letters and digits, with one dot, and names no folder."""
        path = PureWindowsPath(self.name)  # which divides at either kind of slash
        stem = "-".join(re.findall(r"\w+", path.stem))[:_LONGEST_STEM] or "upload"
        suffix = "".join(re.findall(r"[a-z0-9]", path.suffix.lower()))[:_LONGEST_SUFFIX] or "txt"
        return f"{stem}.{suffix}"

    def read_with(self, reader: Callable[[Path], T]) -> T:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, self.safe_name)
            path.write_bytes(self.content)
            try:
                return reader(path)
            except UsageError as error:
                raise UsageError(str(error).replace(str(path), path.name)) from error

    def keep(self, folder: Folder, kind: Kind) -> str:
        """Give its name for the settings. That depends on the content, so no file that is in use is replaced."""
        path = folder.inputs / kind / hashlib.sha256(self.content).hexdigest()[:12] / self.safe_name
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, self.content)
        return path.relative_to(folder.root).as_posix()


def is_kept(name: str, kind: Kind) -> bool:
    """A name in a form is a path on the server, so only one that `Upload.keep` could have given is taken."""
    return re.fullmatch(rf"inputs/{kind}/[0-9a-f]{{12}}/[\w-]+\.\w+", name) is not None


def image_type(content: bytes) -> str | None:
    """Give the media type of a picture that browsers can show, by its bytes."""
    return next((media_type for media_type, opening in _IMAGE_OPENINGS.items() if opening.match(content)), None)


def bundled_ontologies() -> list[str]:
    return sorted(Path(entry.name).stem for entry in (files("gleanery.topic") / "ontologies").iterdir())
