import numpy as np

from gleanery import urls
from gleanery.embedding import default_embedding
from gleanery.records import Link, Page
from gleanery.strategies.focus import Focus, Visit
from gleanery.topic.definition import Topic
from gleanery.topic.features import topic_features

NOW = 1_800_000_000.0
TODAY = "2027-01-15"


def url(name):
    return name if "://" in name else f"https://a.example/{name}"


def keys(*names):
    return np.array([urls.key(url(name)) for name in names], np.int64)


def link(name, anchor="here", traits=0):
    return Link(url(name), anchor, traits)


def start(strategy, description="grammar", **topic):
    focus = Focus([Topic("topic", description, **topic)], strategy)
    focus.hint(urls.key(url("seed")), url("seed"), seed=True)
    return focus


def visit(focus, name, text, *links, at=NOW, **fields):
    links = tuple(link(one) if isinstance(one, str) else one for one in links)
    page = Page(url(name), text=text, links=links, **fields)
    link_keys = keys(*(one.url for one in links))
    depth = int(name != "seed")
    [features] = topic_features([page], default_embedding())
    return focus.visit(Visit(urls.key(page.url), page, features, depth, at, links, link_keys))


def priorities(focus, *names):
    return focus.priorities(keys(*names)).tolist()


def ranked(focus, *names):
    """Whether each URL strictly outranks the next."""
    return bool((np.diff(priorities(focus, *names)) < 0).all())
