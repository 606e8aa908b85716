"""Measure the words of a URL's name, which is the end of the URL and the first anchor that led to it."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from gleanery.records import Link
from gleanery.strategies.slots import Rows
from gleanery.topic.definition import Topic
from gleanery.topic.features import Floats, word_slots
from gleanery.topic.model import Model
from gleanery.topic.profile import Profile

_WORDS = 6
_LONGEST_NAME = 120
_NOT_WORDS = re.compile(r"\.[a-z]{2,5}$|[0-9a-f]{12,}|\d{3,}|[\W_]")


def name(link: Link) -> str:
    ending = unquote(link.url.rstrip("/").rpartition("/")[2])
    own_words = " ".join(_NOT_WORDS.sub(" ", ending[: 2 * _LONGEST_NAME]).split())[:_LONGEST_NAME]
    anchor = link.anchor[:_LONGEST_NAME]
    return anchor if own_words.lower() in anchor.lower() else f"{own_words} {anchor}".rstrip()


class NameWords:
    """Holds the first few words of each URL's name."""

    def __init__(self, capacity: int, topics: Sequence[Topic]) -> None:
        self._with_chinese = any(topic.terms or topic.examples or not topic.description.isascii() for topic in topics)
        self._words = np.zeros((capacity, _WORDS), np.uint16)

    def note(self, rows: Rows, names: list[str]) -> None:
        ids = (word_slots(name, with_chinese=self._with_chinese) for name in names)
        self._words[rows] = [[*dict.fromkeys(own), *[0] * _WORDS][:_WORDS] for own in ids]

    def measure(self, rows: Rows, profile: Profile, model: Model) -> dict[str, Floats]:
        """Whether the words are the topic's own, how its pages use them, and how rare they are."""
        words, background, share = self._words[rows].T, model.background, model.peers.share
        present = words > 0
        count = np.maximum(present.sum(axis=0), 1)
        believers, holders = model.peers.believers.take(words), background.holders.take(words)
        votes = (believers - holders * share) / (holders + 2)
        use = np.sqrt(believers / (share * background.size + 1))
        return {
            "topic's words": profile.slot_weights.take(words).sum(axis=0) / np.sqrt(count),
            "mean vote": votes.sum(axis=0) / count,
            "best vote": votes.max(axis=0),
            "mean use": use.sum(axis=0) / count,
            "most use": use.max(axis=0),
            "rarest word": (background.rarity(holders) * present).max(axis=0),
            "words": count,
        }
