"""Lists of seeds and ontologies that arrive as bytes, under names that are not to be trusted."""

import hashlib
import re
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, TypeVar

from gleanery.errors import UsageError
from gleanery.settings.seeds import read_seeds
from gleanery.store.folder import Folder, replace_file
from gleanery.topic.ontology import read_terms

T = TypeVar("T")

_LONGEST_STEM, _LONGEST_SUFFIX = 40, 10
_IMAGE_OPENINGS = {
    "image/png": re.compile(rb"\x89PNG\r\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/svg+xml": re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|<[?!][^<]*)*+<svg\b"),
}
_KEPT_ONTOLOGY = re.compile(r"inputs/ontologies/[0-9a-f]{12}/[\w-]+\.\w+")


class Upload(NamedTuple):
    name: str
    content: bytes

    @property
    def safe_name(self) -> str:
        """Letters and digits, with one dot. It names no folder."""
        path = PureWindowsPath(self.name)  # which divides at either kind of slash
        stem = "-".join(re.findall(r"\w+", path.stem))[:_LONGEST_STEM] or "upload"
        suffix = "".join(re.findall(r"[a-z0-9]", path.suffix.lower()))[:_LONGEST_SUFFIX] or "txt"
        return f"{stem}.{suffix}"


def image_type(content: bytes) -> str | None:
    """Give the media type of a picture that browsers can show, by its bytes."""
    return next((media_type for media_type, opening in _IMAGE_OPENINGS.items() if opening.match(content)), None)


def seeds_in(upload: Upload) -> list[str]:
    return _read(upload, read_seeds)


def keep_ontology(folder: Folder, upload: Upload) -> str:
    """Gives its name for the settings. That depends on the content, so no file that is in use is replaced."""
    _read(upload, read_terms)
    path = folder.inputs / "ontologies" / hashlib.sha256(upload.content).hexdigest()[:12] / upload.safe_name
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, upload.content)
    return path.relative_to(folder.root).as_posix()


def is_kept_ontology(name: str) -> bool:
    return _KEPT_ONTOLOGY.fullmatch(name) is not None


def bundled_ontologies() -> list[str]:
    return sorted(Path(entry.name).stem for entry in (files("gleanery.topic") / "ontologies").iterdir())


def _read(upload: Upload, reader: Callable[[Path], T]) -> T:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, upload.safe_name)
        path.write_bytes(upload.content)
        try:
            return reader(path)
        except UsageError as error:
            raise UsageError(str(error).replace(str(path), path.name)) from error
