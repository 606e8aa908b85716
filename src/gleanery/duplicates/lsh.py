"""Locality-sensitive hashing finds the pages that a page might repeat."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gleanery.duplicates.sketches import BAND_WIDTH, BANDS, SIGNATURE_SIZE, Sketch

# A template puts thousands of pages in one bucket. Remembering only the latest few keeps the work linear,
# and true copies still meet in the buckets that their own words decide.
_BUCKET_SIZE = 4
# More than three standard deviations below what a similarity of 0.8 gives.
_MIN_AGREEMENT = int(0.68 * SIGNATURE_SIZE)
_BAND_MASK = np.uint64(256**BAND_WIDTH - 1)
_NONE = -1


class SketchTable(NamedTuple):
    """The table holds sketches as arrays, with a row for each page."""

    fingerprints: NDArray[np.uint64]
    signatures: NDArray[np.uint8]

    @classmethod
    def of(cls, sketches: Sequence[Sketch]) -> "SketchTable":
        packed = b"".join(sketch.signature or bytes(SIGNATURE_SIZE) for sketch in sketches)
        signatures = np.frombuffer(packed, np.uint8).reshape(-1, SIGNATURE_SIZE)
        return cls(np.fromiter((sketch.fingerprint for sketch in sketches), np.uint64), signatures)

    def bucket_keys(self) -> Iterator[NDArray[np.uint64]]:
        """Each page's fingerprint, and then each of its bands, as a number that is 0 where the page has none."""
        yield self.fingerprints
        padded = np.pad(self.signatures, ((0, 0), (0, 8 - BAND_WIDTH)))
        for start in range(0, SIGNATURE_SIZE, BAND_WIDTH):
            yield padded[:, start : start + 8].view("<u8")[:, 0] & _BAND_MASK

    def resembling(self, others: "SketchTable") -> NDArray[np.intp]:
        """The rows that might be copies of any of a few other pages."""
        found = np.isin(self.fingerprints, others.fingerprints) & (self.fingerprints != 0)
        for keys, wanted in islice(zip(self.bucket_keys(), others.bucket_keys(), strict=True), 1, None):
            order = wanted.argsort()
            rows = np.flatnonzero(np.isin(keys, wanted) & (keys != 0) & ~found)
            partners = order[wanted.searchsorted(keys[rows], sorter=order)]
            found[rows] = (self.signatures[rows] == others.signatures[partners]).sum(axis=1) >= _MIN_AGREEMENT
        return np.flatnonzero(found)


class LshIndex:
    """The index has a bucket of kept pages for each fingerprint, and each band, that several pages share."""

    def __init__(self, sketches: Sequence[Sketch]) -> None:
        table = SketchTable.of(sketches)
        self._signatures = table.signatures
        self._buckets = np.full((len(sketches), 1 + BANDS), _NONE, np.int32)
        count = 0
        for column, keys in enumerate(table.bucket_keys()):
            values, value_numbers, sizes = np.unique(keys, return_inverse=True, return_counts=True)
            shared = (sizes > 1) & (values != 0)
            self._buckets[:, column] = np.where(shared, count + np.cumsum(shared) - 1, _NONE)[value_numbers]
            count += int(shared.sum())
        self._members = np.full((count, _BUCKET_SIZE), _NONE, np.int32)

    def contested(self) -> list[int]:
        """The pages that share a bucket with another. All the rest are unique."""
        pages: list[int] = np.flatnonzero(self._buckets.max(axis=1) != _NONE).tolist()
        return pages

    def keep(self, page: int) -> None:
        buckets = self._buckets_of(page)
        self._members[buckets, 1:] = self._members[buckets, :-1]
        self._members[buckets, 0] = page

    def like(self, page: int) -> list[int]:
        """The kept pages that may be similar enough, the likeliest first."""
        members = dict.fromkeys(self._members[self._buckets_of(page)].ravel().tolist())
        members.pop(_NONE, None)
        others = np.fromiter(members, np.int32)
        agreement = (self._signatures[others] == self._signatures[page]).sum(axis=1)
        best_first = np.argsort(-agreement, kind="stable")
        likely: list[int] = others[best_first[agreement[best_first] >= _MIN_AGREEMENT]].tolist()
        return likely

    def _buckets_of(self, page: int) -> NDArray[np.int32]:
        buckets: NDArray[np.int32] = self._buckets[page, self._buckets[page] != _NONE]
        return buckets
