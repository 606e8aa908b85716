"""Make this release's project for the tests of all later ones: python -m tests.releases.make"""

import io
import json
import shutil
from pathlib import Path

from gleanery import Project, __version__
from gleanery.demo import practice_web
from gleanery.traffic import LoggedSearch, Traffic
from tests.projects import configure, gleanery


def contents(project):
    """What must never be lost."""
    status = project.status()
    return {
        "pages": [[page.url, page.title, {k: list(v) for k, v in page.facets.items()}] for page in project.pages()],
        "fetched": status.fetched,
        "waiting": status.waiting,
        "searches": [[search.text, search.times] for search in Traffic(project.folder.state).searches()],
        "sponsors": json.loads(gleanery("sponsors", "report", project.folder.root, "--json").stdout),
    }


def changes(project, since):
    project.export(output := io.BytesIO(), since=since)
    return [[row["url"], row.get("deleted", False)] for row in map(json.loads, output.getvalue().splitlines())]


if __name__ == "__main__":
    folder = Path(__file__).with_name(__version__)
    with practice_web() as web:
        project = Project.init(folder, topics=web.topics[:1], seeds=web.seeds[:1], scope="site")
        configure(project, crawl={"sitemaps": False})
        project.crawl(delay=0, max_pages=30)
        project.crawl(delay=0, max_pages=30, refresh=True)
    texts = {
        "articles": "English grammar has three articles: a, an and the.",
        "tenses": "English grammar has a past simple and a present perfect.",
    }
    project.add({"url": f"https://example.org/{name}", "title": name, "text": text} for name, text in texts.items())
    for name in texts:
        project.corrections.mark(f"https://example.org/{name}", "on-topic")
    Traffic(project.folder.state).add([LoggedSearch("grammar", 3, 1)])
    offer = "--keyword", "grammar", "--title", "A grammar book", "--url", "https://example.net/"
    gleanery("sponsors", "add", folder, *offer, "--bid", "0.50", "--budget", "10", check=True)
    first = project.build().id
    project.imports.delete("https://example.org/tenses")
    project.build()
    (folder / "contents.json").write_text(json.dumps(contents(project), indent=1) + "\n")
    (folder / "changes.json").write_text(json.dumps({"since": first, "changes": changes(project, first)}) + "\n")
    shutil.rmtree(project.folder.derived)
    for leftover in (*folder.glob("state/*.token"), *folder.rglob("*.lock")):
        leftover.unlink()
