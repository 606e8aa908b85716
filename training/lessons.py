"""Draw small collections from labelled sites, of the kinds that a build or a crawl meets."""

import dataclasses
import re
import string
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
from msgspec.structs import replace

from benchmarks.labelled_webs import Task, Web
from gleanery import words
from gleanery.embedding import default_embedding
from gleanery.records import Page
from gleanery.topic.definition import Topic
from gleanery.topic.devoted_sites import home_page
from gleanery.topic.features import FeatureMatrix, Flags, Numbers, TopicFeatures, topic_features
from gleanery.topic.model import MIN_SITE_PAGES
from gleanery.topic.network import Measures
from gleanery.topic.profile import Matches, Profile

OPEN_WEB = "open-web"
_FRAMES = "a guide to {}", "information about {}", "articles on {}", "learning about {}", "resources for {}"
_LONG_ARTICLE = 6000
_NONE = np.zeros(0, np.intp)
_LETTERS = string.ascii_lowercase, "ukzwohvmapgfjteblxndiqcsyr"
_CIPHER = str.maketrans(*(letters + letters.upper() for letters in _LETTERS))

Form = Callable[[Page], Page]


def whole(page: Page) -> Page:
    return page


def snippet(page: Page) -> Page:
    return replace(page, text=page.text[:250])


def passage(page: Page) -> Page:
    """Like a news story, the middle of an article takes its subject for granted."""
    start = min(len(page.text) // 2, 6000)
    title, _, text = page.text[start : start + 2200].partition(". ")[2].partition(". ")
    return replace(page, title=title[:60], text=text)


def untitled(page: Page) -> Page:
    return replace(page, title="")


def enciphered(page: Page) -> Page:
    """This stands in for a language that the embedding does not know."""
    page = passage(page) if len(page.text) % 2 and len(page.text) > _LONG_ARTICLE else page
    return replace(page, title=page.title.translate(_CIPHER), text=page.text[:4000].translate(_CIPHER), lang="")


@dataclasses.dataclass(frozen=True)
class Lesson:
    kind: str
    task: Task
    profile: Profile
    pages: list[TopicFeatures]
    measures: Measures
    matches: Matches
    truth: Flags
    seed: Flags
    example: Flags
    links: tuple[Numbers, Numbers]
    one_site: bool
    home: int | None


class Teacher:
    """Draws the lessons of one task. `strangers` are pages of other sites that have nothing to do with it.

    `subject` is a name for all that the site is about, if it has one.
    """

    def __init__(
        self, task: Task, strangers: list[tuple[Web, int]], random: np.random.Generator, subject: str = ""
    ) -> None:
        self._subject = subject
        neighbours = [(web, page) for web in task.among for page in random.permutation(len(web.pages))[:400]]
        self._task, self._strangers, self._random = (
            task,
            neighbours + strangers[::4] if neighbours else strangers,
            random,
        )
        self._on, self._off = np.flatnonzero(task.on_topic), np.flatnonzero(~task.on_topic & ~task.unsure)
        self._profile = cache(lambda description: Profile(Topic("", description)))
        self._home = home_page([page.url for page in task.web.pages])

    def lessons(self) -> Iterator[Lesson]:
        on, off, some, lesson = self._on, self._off, self._some, self._lesson
        if self._task.web.name == OPEN_WEB:
            yield from self._of_the_open_web()
            return
        # A crawl's first pages, or one page on trial.
        if self._strangers:
            yield lesson("absent", _NONE, _NONE, strangers=(1, 6))
        form = snippet if self._random.random() < 0.5 else whole
        if self._strangers and len(on):
            yield lesson("a few strays", some(on, 1, 12), _NONE, form, strangers=(1, 4))
        if self._strangers and len(on) >= MIN_SITE_PAGES:
            yield lesson("strays on a site", some(on, MIN_SITE_PAGES, 100), _NONE, form, strangers=(5, 30))
        if not len(on):
            for _ in range(2):
                yield lesson("absent", _NONE, some(off, 30, 800), strangers=(6, 800))
            for most in (20, 800, 800):
                yield lesson("absent", _NONE, some(off, 5, most), snippet if most == 20 else whole)
        elif not len(off):
            yield lesson("whole site", some(on, 800, 800), _NONE)
            for least in (8, 8, 100):
                yield lesson("whole site", some(on, least, 300), _NONE)
            yield lesson("small", some(on, 1, 8), _NONE, strangers=(1, 20))
            for _ in range(2 if self._task.among else 0):
                yield lesson("many sites", some(on, 4, 30), _NONE, strangers=(300, 1000))
            for other in self._task.among[:2]:
                nothing = np.zeros(len(other.pages), bool)
                absent = Teacher(Task(other, self._task.description, nothing, nothing), [], self._random)
                yield absent._lesson("absent", _NONE, some(absent._off, 30, 500))
        else:
            yield from self._of_a_part()

    def samples(self) -> Iterator[Lesson]:
        """A site as an import finds it, and as a short crawl might."""
        for least in (500, 60):
            yield self._lesson("whole site", self._some(self._on, least, 500), _NONE)

    def _of_the_open_web(self) -> Iterator[Lesson]:
        on, off, some, lesson = self._on, self._off, self._some, self._lesson
        for least in (100, 600):
            yield lesson(OPEN_WEB if least > 100 else "absent", _NONE, some(off, least, len(off)))
        for least in (60, 300, 600, 1000, 1000) if len(on) else ():
            yield lesson(OPEN_WEB, some(on, (len(on) + 1) // 2, 2 * len(on)), some(off, least, len(off)))

    def _of_a_part(self) -> Iterator[Lesson]:
        on, off, some, lesson, random = self._on, self._off, self._some, self._lesson, self._random
        likeness = vectors(self._task.web)[off] @ vectors(self._task.web)[on].mean(axis=0)

        def near(count: float) -> Numbers:
            """A focused crawl goes first to the pages that resemble those on topic."""
            return off[np.argsort(-1.5 * likeness / likeness.std() - random.gumbel(size=len(off)))[: int(count)]]

        if self._task.web.categories:
            yield lesson("part of a site", some(on, 200, 200), some(off, 1000, 1000))
        else:
            # Pages that are filed together are linked together, so a run of them is like a smaller site.
            for size in (1000, self._spread(60, 400)):
                yield lesson("chapter", some(on, 200, 200), np.roll(off, random.integers(len(off)))[:size])
        main = re.split("[:,]| and ", self._task.description)[0]
        if self._subject and self._subject not in main and main.isascii():
            named = Teacher(dataclasses.replace(self._task, description=f"{main} in {self._subject}"), [], random)
            for size in (1000, self._spread(60, 400)):
                yield named._lesson("chapter", some(on, 200, 200), np.roll(off, random.integers(len(off)))[:size])
        rest = np.union1d(near(random.integers(3, 30)), some(off, 30, 400))
        yield lesson("many sites", some(on, 3, 40), rest, strangers=(100, 600))
        # The pages nearest to a category are often about its subject too.
        far = off[likeness < np.quantile(likeness, 0.99)] if self._task.web.categories else off
        yield lesson("absent", _NONE, some(far, 20, 500), strangers=(6, 300) if random.random() < 0.6 else None)
        form = snippet if random.random() < 0.5 else whole
        yield lesson("small", some(on, 1, 12), some(off, 1, 25), form)
        if len(on) >= 20:
            yield lesson("crawl", some(on, 120, 120), near(min(9 * len(on), 1000)))
            yield lesson("crawl", some(on, 20, 200), near(self._spread(2, 10) * min(len(on), 100)))
            young = some(on, 4, 150)
            yield lesson("young crawl", young, near(len(young) * random.uniform(0.4, 2)), form)
        if len(on) >= MIN_SITE_PAGES and self._task.web.categories:
            yield lesson("whole site", some(on, 20, 300), _NONE)
        if len(on) >= 12:
            strangers = (1, 600) if random.random() < 0.4 else None
            yield lesson("examples", some(on, 12, 150), some(off, 200, 2500), strangers=strangers, examples=True)
        if len(on) >= 60 and self._task.web.categories:
            forms: list[Form] = [passage if self._task.web.usual_length > _LONG_ARTICLE else whole]
            for form in forms + [enciphered] * self._task.description.isascii():
                section = some(on, 40, 200)
                kind = "unknown language" if form is enciphered else "section"
                yield lesson(kind, section, some(off, 2 * len(section), 10 * len(section)), form)
        if not len(self._task.web.sources):
            # Unlike a wiki's categories, the sections of a newspaper hold all that it has on their subjects.
            for _ in range(2):
                yield lesson("scattered news", some(on, 8, 50), some(off, 100, 600), strangers=(100, 600))

    def _some(self, pages: Numbers, least: int, most: int) -> Numbers:
        return self._random.permutation(pages)[: self._spread(least, most)]

    def _spread(self, least: int, most: int) -> int:
        """A number that is as likely to be of one order of size as of another."""
        return round(np.exp(self._random.uniform(np.log(least), np.log(most))))

    def _lesson(
        self,
        kind: str,
        on: Numbers,
        off: Numbers,
        form: Form = whole,
        strangers: tuple[int, int] | None = None,
        examples: bool = False,
    ) -> Lesson:
        random, web, description = self._random, self._task.web, self._task.description
        numbers, home = np.concatenate([on, off]), None
        is_open = web.name == OPEN_WEB
        if form is whole and not (len(web.sources) or is_open) and random.random() < 0.25:
            form = untitled
        has_home = self._home is not None and not (strangers or is_open) and kind != "small"
        if (
            has_home
            and (self._task.on_topic[self._home] if kind == "whole site" else len(on))
            and random.random() < 0.7
        ):
            numbers = np.append(numbers[numbers != self._home], self._home)
            home = len(numbers) - 1
        pages = [features(web, form)[number] for number in numbers]
        if strangers and self._strangers:
            form = snippet if strangers[1] < 10 and random.random() < 0.5 else form
            drawn = [self._strangers[n] for n in self._some(np.arange(len(self._strangers)), *strangers)]
            pages += [features(other, form)[number] for other, number in drawn]
        truth = np.zeros(len(pages), bool)
        truth[: len(numbers)] = self._task.on_topic[numbers]

        chosen = np.arange(len(pages)) < min(random.choice([0, 0, 1, 2, 3]) + examples, max(len(on) - 1, 0))
        if not chosen.any() and random.random() < 0.3:
            chosen[-1] = True
        is_example = examples or (truth[chosen].all() and random.random() < 0.15)
        if form is not enciphered and description.isascii() and random.random() < 0.08:
            description = random.choice(_FRAMES).format(description)
        if form is enciphered:
            description = re.sub(r"\w+", lambda word: _enciphered_word(word[0]), description)
        profile, matrix = self._profile("" if examples else description), FeatureMatrix.stack(pages)
        matches = profile.match(matrix)
        measures = profile.measure(matrix, matches, np.zeros(len(pages), np.float32))
        has_links = not strangers and form in (whole, snippet) and (kind == "chapter" or random.random() < 0.8)
        links = web.corpus.links_among(numbers if has_links else _NONE)
        if strangers and len(pages) < MIN_SITE_PAGES and random.random() < 0.6:
            links = random.integers(len(pages), size=len(pages)), random.integers(len(pages), size=len(pages))
        one_site = (not strangers or kind == "strays on a site") and len(pages) >= MIN_SITE_PAGES and not is_open
        # A crawl of many small sites can gather as many pages on a subject as one site has.
        one_site &= not (kind in ("section", "crawl") and random.random() < 0.3)
        return Lesson(
            kind,
            self._task,
            profile,
            pages,
            measures,
            matches,
            truth,
            chosen,
            chosen & is_example,
            links,
            one_site,
            home,
        )


def _enciphered_word(word: str) -> str:
    return word if word in words.STOP_WORDS else word.translate(_CIPHER)


@cache
def features(web: Web, form: Form) -> list[TopicFeatures]:
    return web.features if form is whole else topic_features(list(map(form, web.pages)), default_embedding())


@cache
def vectors(web: Web) -> np.ndarray:
    return FeatureMatrix.stack(web.features).vectors
