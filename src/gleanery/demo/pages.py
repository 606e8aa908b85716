"""Render every file of the practice web, as text keyed by its path and query."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from gleanery.demo.sites import LESSONS, MIRROR, PUBLISHERS, Article, Site, slug

Files = dict[str, str]
Filter = tuple[str, str]

_PER_PAGE = 8
_ROBOTS = "User-agent: *\nDisallow: /account/\n"
_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def render_web(origins: Mapping[str, str]) -> dict[str, Files]:
    """Give each site's files, by section. `origins` says where each is served, so that they can link to each other."""
    web = {site.section: _publisher(site, origins) for site in PUBLISHERS}
    return web | {MIRROR.section: _mirror()}


def _publisher(site: Site, origins: Mapping[str, str]) -> Files:
    articles, origin = site.articles(), origins[site.section]
    friends = [(origins[other.section], other) for other in (*PUBLISHERS, MIRROR) if other.section in site.friends]
    return {
        "/": _render("home.html", site=site, featured=articles[:2], friends=friends),
        "/robots.txt": f"{_ROBOTS}\nSitemap: {origin}/sitemap.xml\n",
        "/sitemap.xml": _render("sitemap.xml", origin=origin, articles=articles),
        **dict(_lists(site, articles)),
        **{
            article.path: _render("article.html", site=site, article=article, following=following)
            for article, following in zip(articles, [*articles[1:], None], strict=True)
        },
    }


def _lists(site: Site, articles: list[Article]) -> Iterator[tuple[str, str]]:
    """Render the list of all articles and the list for each filter, page by page."""
    members: dict[Filter | None, list[Article]] = {None: articles}
    menus: dict[str, dict[str, str]] = {name: {} for name in site.facets}
    for article in articles:
        for name, value in article.facets.items():
            members.setdefault((name, value), []).append(article)
            menus[name][value] = _list_path(site, (name, value))
    for chosen, unsorted in members.items():
        listed = sorted(unsorted, key=lambda article: article.title)
        pages = [listed[start : start + _PER_PAGE] for start in range(0, len(listed), _PER_PAGE)]
        paths = [_list_path(site, chosen, number) for number in range(1, len(pages) + 1)]
        for path, shown in zip(paths, pages, strict=True):
            yield path, _render("list.html", site=site, chosen=chosen, menus=menus, shown=shown, path=path, paths=paths)


def _list_path(site: Site, chosen: Filter | None, number: int = 1) -> str:
    pairs = [(slug(chosen[0]), slug(chosen[1]))] if chosen else []
    if number > 1:
        pairs.append(("page", str(number)))
    if site.filters_in_path or not pairs:
        return f"/{site.section}/" + "".join(f"{name}/{value}/" for name, value in pairs)
    return f"/{site.section}/?" + "&".join(f"{name}={value}" for name, value in pairs)


def _mirror() -> Files:
    originals = {article.title: replace(article, facets={}) for article in LESSONS.articles()}
    exact, near = originals["The past simple"], originals["The present perfect"]
    exact_copy = replace(exact, path="/mirror/saved-copy-of-the-past-simple")
    near_copy = replace(
        near, path="/mirror/saved-copy-of-the-present-perfect", paragraphs=[*near.paragraphs, "Saved for study."]
    )
    sales_talk = "Cheap English lessons, best English lessons, buy English lessons online, English lessons now. "
    spam = replace(exact, path="/mirror/offer", title="Cheap English lessons", paragraphs=[sales_talk * 8] * 4)
    articles = [exact_copy, near_copy, spam]
    return {
        "/robots.txt": _ROBOTS,
        "/": _render("home.html", site=MIRROR, featured=articles, friends=[]),
        **dict(_lists(MIRROR, articles)),
        **{article.path: _render("article.html", site=MIRROR, article=article, following=None) for article in articles},
    }


def _render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)
