"""No published file holds the text of a page that has gone, in whatever form the index would keep it."""

import random
import shutil

import pytest

from gleanery.store.snapshots import read_manifest
from tests.loopback import Reply, html, prose
from tests.projects import gleanery, harvest

SECRET = "zyxqwv " + random.Random(1).randbytes(40_000).hex(" ", 4)
"""Noise does not compress, so a snapshot that holds it at all is 40 kB larger."""


def published(project):
    folder = project.snapshot().folder
    return b"".join((folder / name).read_bytes() for name in read_manifest(folder).files)


@pytest.mark.parametrize("fate", ["removed", "gone", "rewritten, then removed"])
def test_text_that_has_gone_is_in_no_published_file(site, new_project, fate):
    site.pages = {f"/{number}": html(f"Page {number}") for number in range(30)}
    site.pages["/"] = html("Home", text=prose("home") + "".join(f'<a href="{path}">.</a>' for path in site.pages))
    project = new_project(site.url)
    harvest(project)
    without = len(published(project))

    site.pages["/7"] = html("Page 7", text=f"{prose(7)} {SECRET}")
    project.crawl(refresh=True)
    shutil.rmtree(project.folder.snapshots)  # so that the page shares its files with the others
    project.build()
    assert project.search("zyxqwv").total == 1
    assert len(published(project)) > without + 40_000

    if fate != "removed":
        site.pages["/7"] = Reply("Gone", 410) if fate == "gone" else html("Page 7")
        harvest(project, refresh=True)
    if fate != "gone":
        gleanery("mark", project.folder.root, site.url + "/7", "removed", check=True)
        project.build()
    assert project.search("zyxqwv").total == 0
    assert b"zyxqwv" not in published(project)
    assert len(published(project)) < without + 20_000
