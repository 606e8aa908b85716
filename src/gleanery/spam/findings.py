"""Record the evidence against a page, and add it up."""

from collections.abc import Iterable
from math import prod

from msgspec import Struct

REMOVAL_SCORE = 0.8
"""A page that scores this much is removed. Below it, its rank and its links' credit shrink by its score."""

# What one finding is worth. Two of the weaker kind, or one of the stronger, remove a page.
SUSPECT = 0.6
BLATANT = 0.9


class Finding(Struct, frozen=True, array_like=True, gc=False):
    """A finding is one rule that a page breaks, with the evidence in plain words."""

    rule: str
    score: float
    evidence: str
    trade: str = ""
    """For a planted post, what it is about."""
    seller: str = ""
    """For a planted post, the domain that it promotes."""


def spam_score(findings: Iterable[Finding]) -> float:
    """Give the chance that at least one finding is right, were they independent."""
    return round(1.0 - prod(1 - finding.score for finding in findings), 4)
