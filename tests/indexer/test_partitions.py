"""However a corpus is cut up, a build must decide the same."""

import random
import shutil

import pytest

from gleanery import urls
from gleanery.indexer import corpus
from gleanery.runners import runner
from tests.facets.crawling import ORIGIN, crawl
from tests.facets.shops import Shop
from tests.indexer.archives import as_if_large, crawled
from tests.loopback import html, prose, redirect
from tests.projects import configure

SITES = [f"https://site{number}.example" for number in range(4)]


@pytest.fixture
def cut_up(monkeypatch):
    def build_again(project, most_pages):
        monkeypatch.setattr(runner, "cores", lambda: 1)
        monkeypatch.setattr(corpus, "MOST_PAGES", most_pages)
        as_if_large(monkeypatch)
        configure(project, build={"task_mib": 0.01})
        shutil.rmtree(project.folder.snapshots)
        project.build()

    return build_again


def test_links_anchors_copies_and_redirects_cross_partitions(new_project, cut_up):
    dice, project = random.Random(0), new_project(*SITES)
    targets = {site: [f"/p{number}" for number in range(size)] for site, size in zip(SITES, (40, 9, 3, 1), strict=True)}
    addresses = [site + target for site in SITES for target in targets[site]]

    def reply():
        if dice.random() < 0.15:
            return redirect(dice.choice(addresses), dice.choice([301, 302]))
        links = "".join(f'<a href="{url}">name{dice.randrange(30)}</a> ' for url in dice.sample(addresses, 5))
        number = dice.randrange(45)
        return html(f"Page {number}", text=f"{prose(number)}</p><nav>{links}</nav><p>")

    for site in SITES * 2:
        crawled(project, {target: reply() for target in targets[site]}, site=site)

    def outcome():
        entries = {entry.url: entry for entry, _ in project.snapshot().engine.pages()}
        told = [project.why(url) for url in addresses], project.structure(), project.status().skipped
        return entries, told, project.browse(limit=60).hits

    project.build()
    whole = outcome()
    assert any(entry.copies for entry in whole[0].values()) and project.search("name1").hits
    cut_up(project, 10)
    assert outcome() == whole


def test_a_giant_site_gives_its_filters_to_items_in_other_slices(new_project, cut_up):
    shop, project = Shop(size=90, pager="none"), new_project(ORIGIN)
    crawled(project, {target: shop(target) for target in map(urls.target, crawl(shop))}, site=ORIGIN)

    def filters():
        return {urls.target(page.url): page.facets for page in project.pages()}, project.search("").facets

    project.build()
    whole = filters()
    assert all(whole[0][item] for item in shop.items)
    cut_up(project, 80)
    assert filters() == whole
