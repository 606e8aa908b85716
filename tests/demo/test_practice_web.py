import html
import re
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from gleanery.demo import practice_web
from gleanery.demo.sites import PUBLISHERS


def read(url):
    with urlopen(url) as reply:
        return reply.read().decode()


def links(url, page):
    return [urljoin(url, html.unescape(link)) for link in re.findall(r'href="([^"]+)"', page)]


@pytest.fixture(scope="module")
def web():
    with practice_web() as running:
        yield running


def test_the_seeds_lead_to_every_article_and_never_off_the_practice_web(web):
    seen, waiting = set(), list(web.seeds)
    while waiting:
        url = waiting.pop()
        if url not in seen and "/account/" not in url:
            assert url.split("/")[2] in web.hosts
            seen.add(url)
            waiting += links(url, read(url))

    assert seen >= {web.origins[site.section] + article.path for site in PUBLISHERS for article in site.articles()}
    assert 150 <= len(seen) <= 250


def test_a_filtered_list_holds_only_its_own_articles(web):
    page = read(web.origins["artworks"] + "/artworks/?medium=marble")

    assert re.findall(r"<h3><a [^>]+>([^<]+)", page) == ["Apollo and Daphne", "David"]


def test_robots_names_the_sitemap_and_unknown_paths_are_not_found(web):
    origin = web.origins["lessons"]
    sitemap = read(origin + "/robots.txt").split("Sitemap: ")[1].strip()

    assert f"<loc>{origin}/lessons/the-past-simple</loc>" in read(sitemap)
    with pytest.raises(HTTPError, match="404"):
        read(origin + "/missing")
