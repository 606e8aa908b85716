"""Make this release's project for the tests of all later ones: python -m tests.releases.make"""

import json
import shutil
from pathlib import Path

from gleanery import Project, __version__
from gleanery.demo import practice_web
from tests.projects import add_documents, configure, gleanery


def contents(project):
    """What must never be lost."""
    status = project.status()
    return {
        "pages": [[page.url, page.title, {k: list(v) for k, v in page.facets.items()}] for page in project.pages()],
        "fetched": status.fetched,
        "waiting": status.waiting,
        "sponsors": json.loads(gleanery("sponsors", "report", project.folder.root, "--json").stdout),
    }


if __name__ == "__main__":
    folder = Path(__file__).with_name(__version__)
    with practice_web() as web:
        project = Project.init(folder, topics=web.topics[:1], seeds=web.seeds[:1], scope="site")
        configure(project, crawl={"sitemaps": False})
        project.crawl(delay=0, max_pages=30)
        project.crawl(delay=0, max_pages=30, refresh=True)
    text = "English grammar has three articles: a, an and the."
    add_documents(project, [{"url": "https://example.org/articles", "title": "Articles", "text": text}])
    project.corrections.mark("https://example.org/articles", "on-topic")
    offer = "--keyword", "grammar", "--title", "A grammar book", "--url", "https://example.net/"
    gleanery("sponsors", "add", folder, *offer, "--bid", "0.50", "--budget", "10", check=True)
    project.build()
    (folder / "contents.json").write_text(json.dumps(contents(project), indent=1) + "\n")
    shutil.rmtree(project.folder.derived)
    for leftover in (folder / "documents.jsonl", *folder.glob("state/*.token"), *folder.glob("state/*.lock")):
        leftover.unlink()
