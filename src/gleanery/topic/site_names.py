"""A word that is on nearly every page of a site tells none of them from the others.

On Flask's manual, "testing Flask applications" is about testing, and no page is half way there for naming Flask.
"""

from itertools import compress

from gleanery import words
from gleanery.topic.features import Flags
from gleanery.topic.profile import Matches, Profile

_NEARLY_ALL = 0.8


def is_granted(matches: Matches) -> Flags:
    return matches.shares >= _NEARLY_ALL


def without_site_name(profile: Profile, matches: Matches) -> str | None:
    """The description without the words that a site takes for granted, if there are any and a subject is left."""
    granted = set(compress(profile.words, is_granted(matches)))
    description, core = profile.topic.description, profile.core_words(0) if profile.parts else []
    if granted.isdisjoint(core) or granted.issuperset(core):
        return None
    for start, word in reversed(list(words.spans(description))):
        if words.lower(word) in granted:
            description = description[:start] + description[start + len(word) :]
    return " ".join(description.split()) if description != profile.topic.description else None
