"""A sketch sums a page up in a few bytes, so that likely copies can be found without reading any text."""

import numpy as np
from msgspec import Struct
from xxhash import xxh3_64_intdigest

from gleanery.duplicates.shingles import Shingles, odd_numbers, shingles
from gleanery.duplicates.siblings import is_short_record
from gleanery.records import Page

# Two texts with a Jaccard similarity of 0.8 agree in at least one whole band 99.8% of the time.
BANDS = 21
BAND_WIDTH = 6
SIGNATURE_SIZE = BANDS * BAND_WIDTH

# Outside these bounds only equal pages merge.
MIN_SHINGLES = 20
MAX_CHARACTERS = 1_000_000

_MAX_TITLE = 200
_PLACES_PER_SHINGLE = 8
_MULTIPLIERS = odd_numbers("places", _PLACES_PER_SHINGLE).astype(np.uint32)[:, np.newaxis]
_PROBES = odd_numbers("probes", SIGNATURE_SIZE).astype(np.uint32)


class Sketch(Struct, frozen=True, array_like=True, gc=False):
    """A sketch is what is kept of a page for finding its copies."""

    fingerprint: int = 0
    """64 bits of title, text and description, or 0 for a page with nothing to compare."""
    signature: bytes = b""
    """One byte of each MinHash value (b-bit minwise hashing, Li and König 2010), or none."""
    title: str = ""
    attributes: int = 0
    """A digest of an imported record's fields, if it has any."""


def sketch(page: Page) -> Sketch:
    """All that `group` needs to know of a page, until it has a likely copy to check it against."""
    if page.needs_script or not page.text.strip():
        return Sketch()
    hashes = shingles(page.text if len(page.text) <= MAX_CHARACTERS else "")
    if page.is_record and is_short_record(hashes) and len(page.text) <= MAX_CHARACTERS:
        return Sketch()  # a museum has many works called "Study", and each has an address of its own
    fields = sorted(page.facets.items()) if page.is_record else None
    attributes = xxh3_64_intdigest(repr(fields).encode(errors="replace")) if fields else 0
    signature = _min_hash(hashes) if len(hashes) >= MIN_SHINGLES else b""
    # Pages of a gallery share their few words, and differ only in the alt text that the description holds.
    identity = "\0".join((page.title, page.text, page.description))
    return Sketch(xxh3_64_intdigest(identity.encode(errors="replace")), signature, page.title[:_MAX_TITLE], attributes)


def _min_hash(hashes: Shingles) -> bytes:
    """Put the shingles on a ring, and take the one that follows each probe.

    Two texts agree at a probe as often as their Jaccard similarity says, for the cost of one sort. A short text would
    give many probes the same shingle, so each shingle has several places.
    """
    ring = np.sort(_MULTIPLIERS * (hashes >> 32).astype(np.uint32), axis=None)
    chosen = ring.take(ring.searchsorted(_PROBES), mode="wrap")
    # The lowest bits of a product depend on few bits of the shingle, and the highest are the probe's.
    return (chosen ^ (chosen >> 8)).astype(np.uint8).tobytes()
