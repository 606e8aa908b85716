"""Say in plain words why a page is on a topic or off it."""

from collections.abc import Callable

import numpy as np

from gleanery.topic.features import Floats, Numbers
from gleanery.topic.profile import SAME_WORD, Matches, Profile

MARKED_ON = "it is marked as on topic"
MARKED_OFF = "it is marked as off topic"
LIKE_MARKED_ON = "it resembles a page that is marked as on topic"
LIKE_MARKED_OFF = "it resembles a page that is marked as off topic"
EXCLUDED = "it holds a term that the topic excludes"
KEPT = "the topic's `keep` setting names it"
DEVOTED_SITE = "its whole site is about the topic"
DEVOTED_FOLDER = "its folder, {}/, is about the topic"
MODEL_FOR = "the sentence model finds it close to the topic"
MODEL_AGAINST = "the sentence model finds it far from the topic"

_NOTHING = "no part of the topic matches it"
_PLACES = ("title matches", "opening matches", "headings match", "text matches")
_KINDRED = 0.2
_PARTLY = "it mentions “{}” but not “{}”"


def findings(profile: Profile, matches: Matches, term_use: Floats) -> list[str]:
    """For each page, the part of the topic that it meets best, and where."""
    if not profile.parts:
        return [_NOTHING] * len(term_use)
    (ranks, kindred), (core_ranks, _) = _ranks(matches, profile.by_part), _ranks(matches, profile.by_core)
    wordings = [*(f"its {place}" for place in _PLACES), "it has words that are close to"]
    core_parts = np.argmin(core_ranks, axis=0).tolist()
    best_parts = np.argmin(ranks - np.tanh(kindred), axis=0).tolist()
    found = []
    for page, part in enumerate(best_parts):
        if (rank := ranks[part, page]) < len(_PLACES):
            found.append(f"{wordings[rank]} “{profile.parts[part].text}”")
        elif (core_rank := core_ranks[core_parts[page], page]) < len(_PLACES):
            found.append(f"{wordings[core_rank]} “{' '.join(profile.core_words(core_parts[page]))}”")
        elif term_use[page]:
            found.append("its text uses the topic's terms")
        else:
            near = f"{wordings[-1]} “{profile.parts[part].text}”" if rank < len(wordings) else _NOTHING
            found.append(_half_met(profile, matches.mentions[:, page].tolist()) or near)
    return found


def _ranks(matches: Matches, by_part: Callable[[Floats], Floats]) -> tuple[Numbers, Floats]:
    """For each part and page, the first of the places that meets it, and how well words of like meaning do."""
    mentions, kindred, title, lead, heading, *_ = map(by_part, matches)
    places = [title >= SAME_WORD, lead >= SAME_WORD, heading >= SAME_WORD, mentions > 0, kindred >= _KINDRED]
    return np.select(places, range(len(places)), len(places)), kindred


def weighed(finding: str, *, by_wording: bool, on_topic: bool) -> str:
    """A finding, with what the other pages added to it. `by_wording` is the verdict before they were heard."""
    if finding == _NOTHING:
        return "it resembles the pages that are surely on topic" if on_topic else finding
    if on_topic and finding.startswith("it mentions"):
        return f"{finding}, yet it is close to the topic in meaning"
    if on_topic:
        return finding if by_wording else f"{finding}, and it resembles the pages that are surely on topic"
    return finding if finding.startswith("it mentions") else f"{finding}, but it is mostly about something else"


def _half_met(profile: Profile, mentions: list[float]) -> str:
    for core in map(profile.core_words, range(len(profile.parts))):
        met = [word for word in core if mentions[profile.words.index(word)]]
        if met and (missing := [word for word in core if word not in met]):
            return _PARTLY.format(met[0], missing[0])
    return ""
