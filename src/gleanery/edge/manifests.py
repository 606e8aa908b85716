"""A manifest from another machine names what we will write to disk, so nothing in it is taken on trust."""

import re

from gleanery.errors import FormatError
from gleanery.store.snapshots import MANIFEST, REPORT, Manifest, decode_manifest

MAX_MANIFEST_BYTES = 1 << 24
_LATEST_TIME = 1e11
_ID = re.compile(r"[0-9][0-9a-z-]{0,63}")
_PART = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}"
_NAME = re.compile(rf"{_PART}(?:/{_PART}){{0,7}}")
_SHA256 = re.compile(r"[0-9a-f]{64}")


def vetted(content: bytes, source: str) -> Manifest:
    """Every name stays inside the snapshot's folder, on any system. A manifest has no way to describe a link."""
    if len(content) > MAX_MANIFEST_BYTES:
        raise FormatError(f"{source} is too long to be a snapshot's manifest. Check --origin.")
    manifest = decode_manifest(content, source).whole()
    if problem := _problem(manifest):
        raise FormatError(f"The manifest at {source} is refused: {problem}. Check --origin.")
    return manifest


def _problem(manifest: Manifest) -> str | None:
    if not _ID.fullmatch(manifest.id):
        return f"{manifest.id[:80]!r} is not a snapshot's id"
    if not 0 <= manifest.built_at < _LATEST_TIME:
        return f"{manifest.built_at} is not a time"
    for name, file in manifest.files.items():
        if not _NAME.fullmatch(name) or name.partition("/")[0].lower() in (MANIFEST, REPORT):
            return f"a snapshot has no place for {name[:80]!r}"
        if file.size < 0 or not _SHA256.fullmatch(file.sha256):
            return f"{name} has an impossible size or checksum"
    return None
