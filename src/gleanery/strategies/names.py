"""What the words of a URL's name say of it. The name is the end of the URL, and the first anchor that led to it."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from gleanery.records import Link
from gleanery.strategies.slots import Rows
from gleanery.topic.definition import Topic
from gleanery.topic.features import Floats, word_ids
from gleanery.topic.model import Model

_WORDS = 6
_LONGEST_NAME = 120
_NOT_WORDS = re.compile(r"\.[a-z]{2,5}$|[0-9a-f]{12,}|\d{3,}|[\W_]")


def name(link: Link) -> str:
    ending = unquote(link.url.rstrip("/").rpartition("/")[2])
    own_words = " ".join(_NOT_WORDS.sub(" ", ending[: 2 * _LONGEST_NAME]).split())[:_LONGEST_NAME]
    anchor = link.anchor[:_LONGEST_NAME]
    return anchor if own_words.lower() in anchor.lower() else f"{own_words} {anchor}".rstrip()


class NameWords:
    def __init__(self, capacity: int, topics: Sequence[Topic]) -> None:
        self._with_chinese = any(topic.terms or topic.examples or not topic.description.isascii() for topic in topics)
        self._words = np.zeros((capacity, _WORDS), np.uint16)

    def note(self, rows: Rows, names: list[str]) -> None:
        ids = (word_ids(name, with_chinese=self._with_chinese) for name in names)
        self._words[rows] = [[*dict.fromkeys(own), *[0] * _WORDS][:_WORDS] for own in ids]

    def measure(self, rows: Rows, model: Model) -> Floats:
        """Whether the words are the topic's own, how its pages use them, and how rare they are."""
        words, background, share = self._words[rows].T, model.background, model.peers.share
        present = words > 0
        count = np.maximum(present.sum(axis=0), 1)
        believers, holders = model.peers.believers.take(words), background.holders.take(words)
        votes = (believers - holders * share) / (holders + 2)
        use = np.sqrt(believers / (share * background.size + 1))
        measures = [
            model.profile.words.take(words).sum(axis=0) / np.sqrt(count),
            votes.sum(axis=0) / count,
            votes.max(axis=0),
            use.sum(axis=0) / count,
            use.max(axis=0),
            (background.rarity(holders) * present).max(axis=0),
            count,
        ]
        return np.array(measures, np.float32)
