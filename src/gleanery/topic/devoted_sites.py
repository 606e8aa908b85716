"""Recognise a site, or a folder of one, that is about the topic as a whole.

The pages of a database's manual seldom name the database, and a recipe need not say that it is cooking. Judged one by
one, many would be lost, so the site is judged too.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from gleanery import urls
from gleanery.embedding import Vectors
from gleanery.embedding.static import unit
from gleanery.topic.features import FeatureMatrix, Flags, Floats, Numbers
from gleanery.topic.model import Clues, network
from gleanery.topic.profile import SAME_WORD, Profile
from gleanery.topic.site_evidence import site_inputs

NETWORK = "site"
MIN_PAGES = 15
_MIN_FOLDER_PAGES, _MOST_OF_SITE, _DEEPEST_FOLDER = 8, 0.8, 20
_STANDS_OUT = 2
"""Folders by letter or by year are only samples of their site, and one of them would pass by chance."""
_NEARLY_ALL = 0.9
_LEAST_LIKENESS = 0.3
_ENOUGH_WORDS = 30
_LEAST_EVIDENCE = 0.25
_SURE_ODDS = 1.5
_SOME_PAGES = 0.04
_FRONT_PAGE = re.compile(r"/((index|default)\.\w+)?$")


def is_devoted(profile: Profile, site_urls: Sequence[str], pages: FeatureMatrix, clues: Clues, beliefs: Floats) -> bool:
    """Judge a site by some of its pages. Examples alone cannot show that all of one is on topic."""
    if not profile.parts:
        return False
    inputs = site_inputs(profile, pages, clues, beliefs, home_page(site_urls))
    # Mere closeness must be plain, or a mail server's manual would be about "post offices".
    is_named = inputs["mentions of core"] ** 2 >= _SOME_PAGES or inputs["title of home page"] >= SAME_WORD
    return _is_likely(inputs, is_vouched_for=is_named or np.median(beliefs) >= 0.5)


def is_devoted_folder(
    profile: Profile, folder_urls: Sequence[str], pages: FeatureMatrix, clues: Clues, beliefs: Floats
) -> bool:
    """A site has many folders, and so many chances of a false alarm. More is asked of each than of a site."""
    home = home_page(folder_urls)
    is_vouched_for = np.median(beliefs) >= 0.5 or (home is not None and beliefs[home] >= 0.5)
    return _is_likely(site_inputs(profile, pages, clues, beliefs, home), is_vouched_for=is_vouched_for)


def doubtful_folders(site_urls: Sequence[str], on_topic: Flags) -> Iterator[tuple[str, Numbers]]:
    """The folders that stand out from their site yet have pages off topic, outer before inner, and their pages."""
    total = on_topic.sum()
    for folder, pages in _members(site_urls):
        if len(pages) <= _MOST_OF_SITE * len(site_urls):
            inside = on_topic[pages].sum()
            if _STANDS_OUT * (total - inside) / (len(site_urls) - len(pages)) < inside / len(pages) < 1:
                yield folder, np.array(pages)


def filled_folders(addresses: Sequence[str], on_topic: Flags) -> dict[str, int]:
    """The outermost sites and folders in which nearly every page is on topic, and how many pages each has."""
    filled: dict[str, int] = {}
    for folder, pages in _members(addresses):
        if filled.keys().isdisjoint(folders_of(addresses[pages[0]])) and on_topic[pages].mean() >= _NEARLY_ALL:
            filled[folder] = len(pages)
    return filled


def _members(addresses: Sequence[str]) -> list[tuple[str, list[int]]]:
    """The sites and folders that are large enough to judge, outer before inner, and their pages."""
    members = defaultdict(list)
    for page, url in enumerate(addresses):
        for folder in folders_of(url):
            members[folder].append(page)
    return sorted((folder, pages) for folder, pages in members.items() if len(pages) >= _MIN_FOLDER_PAGES)


def folders_of(url: str) -> list[str]:
    """A URL's site, and then each folder that it is in, as `site/a` and `site/a/b`."""
    site = urls.site(url)
    steps = url.partition("?")[0].partition(f"//{site}/")[2].split("/", _DEEPEST_FOLDER)[:-1]
    return list(accumulate(steps, "{}/{}".format, initial=site))


def _is_likely(inputs: dict[str, float], *, is_vouched_for: bool | np.bool_) -> bool:
    # A home page may promise anything, so the other pages must bear it out.
    borne_out = max(inputs["closeness of site"], inputs["share that mention it"]) >= _LEAST_EVIDENCE
    return bool(borne_out and network(NETWORK).log_odds(inputs)[0] > (0 if is_vouched_for else _SURE_ODDS))


def site_centre(vectors: Vectors) -> Vectors:
    """It is scaled so that its product with a typical page's vector is 1."""
    centre = unit(vectors.sum(axis=0))
    return centre / max(float(np.median(vectors @ centre)), 1e-6)


def belong(pages: FeatureMatrix, centre: Vectors) -> Flags:
    """Even a devoted site can have a stray page, which is like none of the others. Less is asked of a short one."""
    return pages.vectors @ centre >= _LEAST_LIKENESS * np.minimum(pages.lengths / _ENOUGH_WORDS, 1)


def home_page(site_urls: Sequence[str]) -> int | None:
    """The front page of the folder that holds nearly all the others."""
    paths = list(map(urls.target, site_urls))
    fronts = [(_FRONT_PAGE.sub("/", path), page) for page, path in enumerate(paths) if _FRONT_PAGE.search(path)]
    if not fronts:
        return None
    folder, page = min(fronts, key=lambda front: (front[0].count("/"), front))
    return page if sum(path.startswith(folder) for path in paths) > len(paths) / 2 else None
