"""Accuracy and cost of facet mining.

    python -m benchmarks.facets sites FOLDER...      F1 against publishers' own labels, through the whole product
    python -m benchmarks.facets pagination FOLDER    F1 of the links that are taken for a list's other pages
    python -m benchmarks.facets invented FOLDER...   what is found in saved sites that have no filters
    python -m benchmarks.facets scale                mining time on generated sites of up to 10,000 list pages

A site's folder holds `html.tar.xz` and `truth.tsv` (path, attribute, value). The pagination folder holds `html.tar.xz`
and `truth.jsonl` (id, url, and hrefs by kind). `invented` takes archives or folders of HTML files.
"""

import argparse
import hashlib
import random
import re
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, urljoin

import turbohtml

from benchmarks.harness import Project, read_jsonl
from benchmarks.replay import Replay, page_path, read_files, static_site
from gleanery import urls
from gleanery.extract.pages import extract
from gleanery.facets.findings import SiteFacets
from gleanery.facets.mining import mine
from gleanery.outlines import unpack
from gleanery.records import Capture, Page, Trait

ORIGIN = "http://site.test"

Truth = dict[tuple[str, str], str]
"""(path, value in lower case) to the attribute's name."""


def f1(right: int, found: int, expected: int) -> str:
    precision, recall = right / max(found, 1), right / max(expected, 1)
    return f"F1 {2 * right / max(found + expected, 1):.3f} (precision {precision:.3f}, recall {recall:.3f})"


def sites(folders: list[Path]) -> None:
    for folder in folders:
        files = read_files(folder / "html.tar.xz")
        rows = (line.split("\t") for line in (folder / "truth.tsv").read_text().splitlines()[1:])
        truth = {(path, value.casefold()): name for path, name, value in rows}
        home = min((path for path in files if path.endswith("/index.html")), key=len)
        print(f"{folder.name:28}", score(files, home, truth))
        opaque = {path: f"/{hashlib.sha1(path.encode()).hexdigest()[:10]}.html" for path in files}
        items = {path for path, _ in truth}
        hidden = {opaque[path]: blinded(path, body.decode(), opaque, items).encode() for path, body in files.items()}
        hidden_truth = {(opaque[path], value): name for (path, value), name in truth.items()}
        print(f"{folder.name + ', blinded':28}", score(hidden, opaque[home], hidden_truth), flush=True)


def score(files: dict[str, bytes], home: str, truth: Truth) -> str:
    with Replay(static_site(files)) as replay:
        project = Project(seeds=[replay.url + home.removesuffix("index.html")])
        project.crawl(2000)
    project.run("build")
    items = {path for path, _ in truth}
    found: dict[tuple[str, str], set[str]] = {}
    for page in project.export():
        if (path := page_path(page["url"])) in items:
            for name, values in page["facets"].items():
                for value in values:
                    found.setdefault((path, value.casefold()), set()).add(name)
    right = found.keys() & truth.keys()
    named = sum(truth[pair] in found[pair] for pair in right)
    return f"{f1(len(right), len(found), len(truth))}, named {named / max(len(right), 1):.2f}"


def blinded(path: str, html: str, opaque: dict[str, str], items: set[str]) -> str:
    """Links lose their meaning and item pages their markup, so that only the lists tell the values."""
    if path in items:
        title = re.search(r"(?s)<title>.*?</title>", html)
        text = re.sub(r"(?s)<(head|script|style|a|select)\b.*?</\1>|<[^>]*>", " ", html)
        return f"<!doctype html>{title[0] if title else ''}<main><p>{text}</p></main>"

    def relink(match: re.Match[str]) -> str:
        target = page_path(urljoin(path, match[2].strip("\"'")))
        hidden = opaque.get(target) or opaque.get(target + "/index.html")
        return f'{match[1]}="{hidden}"' if hidden and "//" not in match[2] else match[0]

    return re.sub(r"""(href|option value)=("[^"]*"|'[^']*'|[^\s>]+)""", relink, html)


def pagination(folders: list[Path]) -> None:
    """Links are compared by target, and a page's link to itself is left out."""
    tallies = {"other pages": Counter[str](), "next page": Counter[str]()}
    for folder in folders:
        files = read_files(folder / "html.tar.xz")
        for truth in read_jsonl(folder / "truth.jsonl"):
            url, body = urls.normalise(truth["url"]) or "", files[f"/{truth['id']}.html"]
            base = turbohtml.parse(body, detect_encoding=True).base_url(url)
            labelled = {
                kind: {urls.resolve(base, href) for href in hrefs} - {url, None}
                for kind, hrefs in truth["hrefs"].items()
            }
            page = page_of(url, body)
            following = {link.url for link in page.links if link.traits & Trait.NEXT}
            for name, found, expected in (
                ("other pages", set(unpack(page.outline).pages), set().union(*labelled.values())),
                ("next page", following, labelled.get("NEXT", set())),
            ):
                tallies[name].update(right=len(found & expected), found=len(found), expected=len(expected))
    for name, tally in tallies.items():
        print(f"{name:12}", f1(tally["right"], tally["found"], tally["expected"]))


def invented(sources: list[Path]) -> None:
    for source in sources:
        pages = [page_of(ORIGIN + quote(path), body) for path, body in read_files(source).items()]
        found, seconds = timed_mining(pages)
        names = Counter(label.name for labels in found.labels.values() for label in labels)
        print(f"{source}: {len(pages)} pages, {seconds / len(pages) * 1000:.2f} ms each, found {dict(names)}")


def scale(_: list[Path]) -> None:
    for lists in (1250, 2500, 5000, 10_000):
        pages = [page_of(ORIGIN + path, html.encode()) for path, html in tagged_site(lists)]
        found, seconds = timed_mining(pages)
        print(f"{len(found.lists):6} list pages, {len(found.labels):6} items labelled: {seconds:.2f} s", flush=True)


def tagged_site(lists: int) -> Iterable[tuple[str, str]]:
    """Half as many tags as list pages, each with two pages of ten cards, and a menu of thirty on every list."""
    luck, tags = random.Random(0), lists // 2

    def menu(numbers: Iterable[int]) -> str:
        return "<h2>Tags</h2><ul>" + "".join(f'<li><a href="/l{tag}">label {tag}</a>' for tag in numbers) + "</ul>"

    for start in range(0, tags, 1000):
        yield f"/index{start}", f"<title>Tags</title>{menu(range(start, min(start + 1000, tags)))}"
    for item in range(lists):
        yield f"/i{item}", f"<title>Item {item}</title><p>{'Words about the item. ' * 20}"
    for tag in range(tags):
        for path, pager in ((f"/l{tag}", f'<a href="/l{tag}?page=2">Next</a>'), (f"/l{tag}?page=2", "")):
            cards = "".join(
                f'<article><h3><a href="/i{n}">Item {n}</a></h3></article>' for n in luck.sample(range(lists), 10)
            )
            yield path, f"<title>label {tag}</title><main>{cards}</main>{pager}<aside>{menu(range(30))}</aside>"


def page_of(url: str, body: bytes) -> Page:
    page = extract(Capture(urls.normalise(url) or url, 0.0, 200, (("content-type", "text/html"),), body))
    return page if isinstance(page, Page) else Page(url)


def timed_mining(pages: list[Page]) -> tuple[SiteFacets, float]:
    fetched = {page.url.removesuffix("index.html"): page.url for page in pages} | {page.url: page.url for page in pages}
    start = time.process_time()
    return mine(pages, fetched.get), time.process_time() - start


def main() -> None:
    measures = {measure.__name__: measure for measure in (sites, pagination, invented, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("folders", type=Path, nargs="*")
    args = parser.parse_args()
    measures[args.measure](args.folders)


if __name__ == "__main__":
    main()
