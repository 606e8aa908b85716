"""The settings as the fields of the set-up form, and those fields as settings again."""

import re
from itertools import count, takewhile

from msgspec.structs import replace

from gleanery.errors import UsageError
from gleanery.settings import uploads
from gleanery.settings.schema import Settings, override
from gleanery.settings.seeds import check_seeds
from gleanery.store.folder import Folder
from gleanery.topic.definition import load_topics
from gleanery.topic.options import Term, TopicOptions
from gleanery.web.console.forms import Form

SCOPES = {"": "Automatic", "site": "Only these sites", "web": "Anywhere on the web"}
STRATEGIES = {
    "adaptive": "Adaptive (recommended)",
    "breadth-first": "Breadth first",
    "shark": "Shark-Search",
    "ess": "Enhanced Shark-Search",
    "opic": "OPIC",
    "otie": "OTIE",
    "e-otie": "E-OTIE",
}
_MOST_PAGES, _MOST_MINUTES, _LONGEST_DELAY = 1_000_000_000, 1_000_000, 3600
_LONGEST_TITLE = 80
_PASSWORD = re.compile(r"(?<=//)[^/]*@")


def fields(settings: Settings) -> dict[str, str | list[str]]:
    """A blank topic follows the others, for adding one."""
    crawl = settings.crawl
    values: dict[str, str | list[str]] = {
        "title": settings.serve.title,
        "seeds": _PASSWORD.sub("", "\n".join(settings.seeds)),
        "scope": crawl.scope or "",
        "strategy": crawl.strategy,
        "max_pages": str(crawl.max_pages or ""),
        "max_time": f"{crawl.max_time / 60:g}" if crawl.max_time else "",
        "delay": f"{crawl.delay:g}",
        "contact": settings.network.contact,
    }
    for number, topic in enumerate([*settings.topics, TopicOptions()]):
        values |= {
            f"description-{number}": topic.description,
            f"terms-{number}": "\n".join(map(_words, topic.terms)),
            f"exclude-{number}": "\n".join(topic.exclude),
            f"examples-{number}": _PASSWORD.sub("", "\n".join(topic.examples)),
            f"ontology-{number}": list(topic.ontology),
        }
    return values


def topic_numbers(form: Form) -> list[int]:
    return list(takewhile(lambda number: f"description-{number}" in form.values, count()))


def read(form: Form, folder: Folder, saved: Settings) -> Settings:
    """A wrong field gets its message in the form. Good uploads move into its fields, as a browser forgets files."""
    seeds, serve, network = saved.seeds, saved.serve, saved.network
    with form.checking("seeds-file"):
        if upload := form.upload("seeds-file"):
            form.values["seeds"] = ["\n".join([*form.lines("seeds"), *uploads.seeds_in(upload)])]
    with form.checking("seeds"):
        seeds = _addresses(form.lines("seeds"), saved.seeds)
    with form.checking("title"):
        if not 0 < len(form.text("title")) <= _LONGEST_TITLE:
            raise UsageError(f"Give a name of up to {_LONGEST_TITLE} characters.")
        serve = replace(serve, title=form.text("title"))
    with form.checking("contact"):
        if not (form.text("contact").isascii() and form.text("contact").isprintable()):
            raise UsageError("Give a web or mail address in plain letters, without accents.")
        network = replace(network, contact=form.text("contact"))
    topics = tuple(
        _topic(form, number, folder, saved.topics[number] if number < len(saved.topics) else TopicOptions())
        for number in topic_numbers(form)
    )
    return replace(_with_limits(form, saved), seeds=seeds, topics=topics, serve=serve, network=network)


def _with_limits(form: Form, saved: Settings) -> Settings:
    crawl = saved.crawl
    with form.checking("scope"):
        crawl = override(replace(crawl, scope=None), {"scope": form.choice("scope", SCOPES) or None})
    with form.checking("strategy"):
        crawl = replace(crawl, strategy=form.choice("strategy", (*STRATEGIES, crawl.strategy)))
    with form.checking("max_pages"):
        pages = form.number("max_pages", 1, _MOST_PAGES)
        crawl = replace(crawl, max_pages=int(pages) if pages else None)
    with form.checking("max_time"):
        if form.text("max_time") != fields(saved)["max_time"]:  # minutes do not hold every number of seconds
            minutes = form.number("max_time", 0.1, _MOST_MINUTES)
            crawl = replace(crawl, max_time=minutes * 60 if minutes else None)
    with form.checking("delay"):
        delay = form.number("delay", 0, _LONGEST_DELAY)
        crawl = replace(crawl, delay=Settings().crawl.delay if delay is None else delay)
    return replace(saved, crawl=crawl)


def _topic(form: Form, number: int, folder: Folder, saved: TopicOptions) -> TopicOptions:
    """What the form does not show, such as a term's weight, stays as it was."""
    if form.text(f"remove-{number}"):
        return TopicOptions()
    weighed = {_words(term): term for term in saved.terms}
    topic = replace(
        saved,
        description=form.text(f"description-{number}"),
        terms=tuple(weighed.get(line, line) for line in form.lines(f"terms-{number}")),
        exclude=form.lines(f"exclude-{number}"),
    )
    with form.checking(f"examples-{number}"):
        topic = replace(topic, examples=_addresses(form.lines(f"examples-{number}"), saved.examples))
    with form.checking(f"ontology-file-{number}"):
        topic = replace(topic, ontology=_ontologies(form, number, folder, saved))
    if not (topic.description or topic.terms or topic.examples or topic.ontology):
        return TopicOptions()
    with form.checking(f"description-{number}"):
        if not (topic.ontology or topic.examples or re.search(r"\w", topic.description + form.text(f"terms-{number}"))):
            raise UsageError("Describe the topic in a few words.")
        load_topics([topic], folder.root)
    return topic


def _ontologies(form: Form, number: int, folder: Folder, saved: TopicOptions) -> tuple[str, ...]:
    chosen = form.values.setdefault(f"ontology-{number}", [])
    # A name is a path on the server, so only those that we offered are taken.
    offered = {*saved.ontology, *uploads.bundled_ontologies()}
    chosen[:] = [name for name in chosen if name in offered or uploads.is_kept_ontology(name)]
    if upload := form.upload(f"ontology-file-{number}"):
        chosen.append(uploads.keep_ontology(folder, upload))
    return tuple(dict.fromkeys(chosen))


def _addresses(lines: tuple[str, ...], saved: tuple[str, ...]) -> tuple[str, ...]:
    """Those that are saved already keep their spelling, and so their comments in the file."""
    known = set(saved)
    return tuple(dict.fromkeys(line if line in known else check_seeds([line])[0] for line in lines))


def _words(term: str | Term) -> str:
    return term if isinstance(term, str) else term.term
