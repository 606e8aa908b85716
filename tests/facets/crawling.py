"""Crawl and mine a site that is a function from request targets to HTML, with the real extractor and guide."""

from collections import deque

from gleanery import urls
from gleanery.extract.pages import extract
from gleanery.facets.guide import Advice, Guide
from gleanery.facets.mining import mine
from gleanery.records import Capture

ORIGIN = "http://shop.test"
_TIERS = {Advice.FIRST: 0, None: 1, Advice.LAST: 2}


def page_of(markup, target="/"):
    headers = (("content-type", "text/html; charset=utf-8"),)
    return extract(Capture(ORIGIN + target, 0.0, 200, headers, markup.encode()))


def crawl(answer, seed="/", budget=10_000, guide=None, on_topic=lambda page: True):
    """The pages by URL, in the order of fetching: breadth-first within each tier of advice."""
    guide = guide or Guide()
    tiers, queues, pages = {ORIGIN + seed: 1}, [deque(), deque([ORIGIN + seed]), deque()], {}
    while len(pages) < budget and any(queues):
        tier = next(tier for tier, queue in enumerate(queues) if queue)
        url = queues[tier].popleft()
        if url in pages or tiers[url] != tier or (markup := answer(urls.target(url))) is None:
            continue
        page = pages[url] = page_of(markup, urls.target(url))
        advice = guide.advise(page, on_topic(page))
        for link in dict.fromkeys([*(link.url for link in page.links), *advice]):
            if link not in tiers or (link in advice and tiers[link] != _TIERS[advice[link]]):
                tiers[link] = _TIERS[advice.get(link)]
                queues[tiers[link]].append(link)
    return pages


def mined(pages, represent=str):
    return mine(pages.values(), lambda url: url if url in pages else None, represent)


def triples(found):
    return {(urls.target(url), label.name, label.value) for url, own in found.labels.items() for label in own}


def filters_of(files):
    """The (item, name, value) triples of a static site."""
    return triples(mined(crawl(files.get)))


def document(title, body, head=""):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def article(title, extra=""):
    return document(title, f"<main><h1>{title}</h1><p>{f'Some words about {title}. ' * 25}</p>{extra}</main>")


def bullets(links):
    return "<ul>" + "".join(f'<li><a href="{url}">{text}</a></li>' for url, text in links) + "</ul>"
