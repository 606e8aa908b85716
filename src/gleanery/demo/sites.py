"""Describe the practice web's sites, and the articles that they publish."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files

TOPICS = (
    "Learning English: grammar, tenses, vocabulary, idioms, pronunciation and writing",
    "Art: paintings, sculpture, prints, artists and drawing techniques",
)

_FIRST_DAY = date(2023, 2, 6)
_BETWEEN_ARTICLES = timedelta(days=33)


@dataclass(frozen=True)
class Article:
    """An article has a title, some paragraphs, and a value for each filter of its site."""

    path: str
    title: str
    paragraphs: list[str]
    published: date
    facets: dict[str, str]
    """Only the site's lists give these away: the article's own page does not show them."""


@dataclass(frozen=True)
class Site:
    """A site publishes the articles of one content file."""

    section: str
    """Names the site's file in content/, and the path under which its articles live."""
    name: str
    welcome: str
    facets: tuple[str, ...] = ()
    filters_in_path: bool = False
    """Whether a filtered list is /lessons/level/beginner/ or /lessons/?level=beginner."""
    friends: tuple[str, ...] = ()
    """The sections of the sites that its home page links to."""

    def articles(self) -> list[Article]:
        """In the file, an article is a line `# Title | value | value` and then one paragraph a line."""
        source = (files(__package__) / "content" / f"{self.section}.txt").read_text(encoding="utf-8")
        articles = []
        for number, block in enumerate(source.strip().split("\n\n")):
            heading, *paragraphs = block.splitlines()
            title, *values = heading.removeprefix("# ").split(" | ")
            published = _FIRST_DAY + number * _BETWEEN_ARTICLES
            facets = dict(zip(self.facets, values, strict=True))
            articles.append(Article(f"/{self.section}/{slug(title)}", title, paragraphs, published, facets))
        return articles


def slug(words: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", words.lower().replace("é", "e")))


LESSONS = Site(
    "lessons",
    "The Grammar Bench",
    "Short English lessons in grammar, vocabulary, pronunciation, speaking and writing, for learners at every level.",
    facets=("Level", "Skill"),
    filters_in_path=True,
    friends=("phrases", "notices", "mirror"),
)
PHRASES = Site(
    "phrases",
    "Phrase Notebook",
    "English idioms and phrasal verbs for learners, each with its meaning, its grammar and an example sentence.",
    facets=("Level", "Kind"),
    friends=("lessons",),
)
ARTWORKS = Site(
    "artworks",
    "The Pocket Gallery",
    "Five centuries of art: famous paintings, sculptures and prints, the artists who made them and where to see them.",
    facets=("Medium", "Century", "Movement"),
    friends=("techniques", "notices"),
)
TECHNIQUES = Site(
    "techniques",
    "Studio Notes",
    "Drawing, painting and printmaking techniques for art students, from a first wash to an oil glaze.",
    facets=("Medium", "Level"),
    filters_in_path=True,
    friends=("artworks",),
)
NOTICES = Site(
    "notices",
    "Town Noticeboard",
    "Tips from around town on cooking, gardening, repairs, sport and money.",
    friends=("phrases", "techniques"),
)
MIRROR = Site("mirror", "Study Mirror", "English grammar lessons gathered from other sites.")
"""It writes nothing of its own: it copies two lessons, and keeps a page of spam."""

PUBLISHERS = (LESSONS, PHRASES, ARTWORKS, TECHNIQUES, NOTICES)
SEEDS = (LESSONS, ARTWORKS)
