"""An upload claims the URLs of its pages, and the latest claim on a URL is the one that is served.

Claims outlast a takeover and a withdrawal, so that both can be undone from the captures that the archive still has.
"""

from gleanery.imports.batch import Batch

_DROPPED = "no longer in the archive, which has been compacted"


def release(batch: Batch, origin: bytes) -> None:
    """Pass each page of an upload that this batch has not held to the next claim on it, or else delete it."""
    pages = batch.inventory.not_seen(origin, origin, batch.id)
    passed_on = batch.reinstate(filter(None, map(batch.inventory.next_claim, pages)))
    for page in pages:
        if page.url not in passed_on:
            batch.delete(page.url, keep_claims=True)


def renew(batch: Batch, origin: bytes) -> None:
    """Bring back the pages of a withdrawn upload, except where a later import has put its own."""
    due = [
        claim
        for claim in batch.inventory.claims(origin)
        if not (held := batch.inventory.get(claim.url)) or held.digest is None or held.batch < claim.batch
    ]
    restored = batch.reinstate(due)
    batch.report.added += len(restored)
    for claim in due:
        if claim.url not in restored:
            batch.skip(claim.url, _DROPPED)
