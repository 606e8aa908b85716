"""These are all the constants of ranking. There is one set for every collection.

They were chosen by hand, with `benchmarks/ranking.py` for questions, `benchmarks/finding.py` for look-ups, and
`benchmarks/known_items.py` for words that stand close together.
"""

from typing import NamedTuple


class Trust(NamedTuple):
    """Trust is how far a kind of embedding is believed."""

    meaning: float
    feedback: float
    """The better the first ranking, the more its leaders can teach."""
    very_close: float
    """How near a page must be to match without holding a word: 0 is as near as the mean page, and 1 is identical."""


class Tuning(NamedTuple):
    """Every match is scored by the first two groups, and the shortlist by the rest too."""

    # These are shares of one word's weight, which is its rarity.
    in_title: float = 0.35
    exact_form: float = 0.5
    """Divided by the number of words: a question is about its subject, and a look-up about its spelling."""
    variant: float = 0.5
    """A synonym, a completion, or a compound that holds the word."""
    identifier: float = 1.0

    # These are shares of the weight of all the words.
    named: tuple[float, ...] = (0.7, 1.3, 1.0, 0.3, 1.5, 1.4, 0.6)
    """For each `Naming`, if only one page has the name. Many may share the value of an attribute."""
    in_a_row: float = 0.25
    """For each word after the first."""
    most_in_a_row: float = 1.5
    together: float = 0.5
    together_slop: int = 40

    shortest_shortlist: int = 20
    shortlist_per_word: int = 10
    longest_shortlist: int = 150
    static: Trust = Trust(0.8, 1.1, 0.45)
    sentence_model: Trust = Trust(2.5, 2.0, 0.35)
    feedback_pages: int = 5
    feedback_temperature: float = 0.15
    translation: float = 0.5
    """The share of the best translation's score that one in the searcher's language needs, to stand in for it."""

    # These multiply the score.
    authority: float = 0.1
    relevance: float = 0.2
    freshness: float = 0.05
    half_life_years: float = 2
    oldest_edition: float = 0.7
    list_page: float = 0.6
    wanted_file: float = 1.5
    wanted_item: float = 1.15


TUNING = Tuning()
