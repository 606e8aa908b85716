"""The settings become the fields of the set-up form here, and those fields become settings again.

A topic's fields are named after its content and not its place, so that an old form cannot act on another topic.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec import json
from msgspec.structs import replace
from xxhash import xxh32_hexdigest

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.settings import uploads
from gleanery.settings.schema import Settings, override
from gleanery.settings.seeds import read_seed_rows, seed_rows
from gleanery.store.folder import Folder
from gleanery.topic.definition import IMPORTS, load_topics
from gleanery.topic.ontology import read_ontology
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
NEW_TOPIC = "new"

_MOST_PAGES, _MOST_MINUTES, _LONGEST_DELAY = 1_000_000_000, 1_000_000, 3600
_ROWS_NAMED = 200
_PASSWORD = re.compile(r"(?<=//)[^/\s]*@")


def fields(settings: Settings) -> dict[str, str | list[str]]:
    """A blank topic follows the others, for adding one."""
    crawl = settings.crawl
    values: dict[str, str | list[str]] = {
        "seeds": without_passwords(settings.seeds),
        "scope": crawl.scope or "",
        "include": "\n".join(crawl.include),
        "exclude": "\n".join(crawl.exclude),
        "strategy": crawl.strategy,
        "max_pages": str(crawl.max_pages or ""),
        "max_time": f"{crawl.max_time / 60:g}" if crawl.max_time else "",
        "delay": f"{crawl.delay:g}",
        "contact": settings.network.contact,
    }
    for key, topic in [*((topic_key(topic), topic) for topic in settings.topics), (NEW_TOPIC, TopicOptions())]:
        values |= {f"{name}-{key}": value for name, value in _topic_fields(topic).items()}
    return values


def topic_key(topic: TopicOptions) -> str:
    return xxh32_hexdigest(json.encode([topic.name, _topic_fields(topic)]))


def topic_keys(form: Form) -> list[str]:
    return [name.removeprefix("description-") for name in form.values if name.startswith("description-")]


def without_passwords(addresses: Iterable[str]) -> str:
    return _PASSWORD.sub("", "\n".join(addresses))


def read(form: Form, folder: Folder, saved: Settings) -> Settings:
    """A wrong field gets its message in the form. Good uploads move into its fields, as a browser forgets files.

    The saved topics keep their places, and one that is removed is blank.
    """
    seeds, network = saved.seeds, saved.network
    with form.checking("seeds-file"):
        if upload := form.upload("seeds-file"):
            rows = upload.read_with(read_seed_rows)
            form.values["seeds"] = ["\n".join([*form.lines("seeds"), *(url for row in rows for url in row.addresses)])]
            unused = [(row.number, row.text, "it holds no web address") for row in rows if not row.addresses]
            _note_rows(form, upload.name, len(rows) - len(unused), unused)
    with form.checking("seeds"):
        seeds = _addresses(form, "seeds", saved.seeds)
    with form.checking("contact"):
        if not (form.text("contact").isascii() and form.text("contact").isprintable()):
            raise UsageError("Give a web or mail address in plain letters, without accents.")
        network = replace(network, contact=form.text("contact"))
    return replace(_with_limits(form, saved), seeds=seeds, topics=_topics(form, folder, saved), network=network)


def with_marks_following(folder: Folder, saved: Settings, edited: Settings) -> Settings:
    """A topic is named after its description, so rewording it would leave its marks behind."""
    if saved.topics == edited.topics or not any(mark.topic for mark in saved.marks):
        return edited
    places = [place for place, topic in enumerate(edited.topics) if topic != TopicOptions()]
    with suppress(UsageError):  # the saved topics may be the very thing that is being put right
        before = load_topics(saved.topics, folder.root)
        after = load_topics([edited.topics[place] for place in places], folder.root)
        names = {before[at].name: topic.name for at, topic in zip(places, after, strict=True) if at < len(before)}
        return replace(edited, marks=tuple(replace(m, topic=names.get(m.topic, m.topic)) for m in edited.marks))
    return edited


def _with_limits(form: Form, saved: Settings) -> Settings:
    """A number that was left as it was shown is not read again, as showing it may have rounded it."""
    crawl, shown = saved.crawl, fields(saved)
    with form.checking("scope"):
        crawl = override(replace(crawl, scope=None), {"scope": form.choice("scope", SCOPES) or None})
    for name in ("include", "exclude"):
        with form.checking(name):
            crawl = override(crawl, {name: _prefixes(form.lines(name), getattr(crawl, name))})
    with form.checking("strategy"):
        crawl = replace(crawl, strategy=form.choice("strategy", (*STRATEGIES, crawl.strategy)))
    with form.checking("max_pages"):
        pages = form.number("max_pages", 1, _MOST_PAGES, whole=True)
        crawl = replace(crawl, max_pages=int(pages) if pages else None)
    with form.checking("max_time"):
        if form.text("max_time") != shown["max_time"]:
            minutes = form.number("max_time", 0.1, _MOST_MINUTES)
            crawl = replace(crawl, max_time=minutes * 60 if minutes else None)
    with form.checking("delay"):
        if form.text("delay") != shown["delay"]:
            delay = form.number("delay", 0, _LONGEST_DELAY)
            crawl = replace(crawl, delay=Settings().crawl.delay if delay is None else delay)
    return replace(saved, crawl=crawl)


def _topic_fields(topic: TopicOptions) -> dict[str, str | list[str]]:
    return {
        "description": topic.description,
        "terms": "\n".join(map(_words, topic.terms)),
        "exclude": "\n".join(topic.exclude),
        "examples": without_passwords(topic.examples),
        "ontology": list(topic.ontology),
        "keep": "\n".join(part for part in topic.keep if part != IMPORTS),
        "keep-imports": "yes" * (IMPORTS in topic.keep),
    }


def _topics(form: Form, folder: Folder, settings: Settings) -> tuple[TopicOptions, ...]:
    """A saved topic that the form does not know stays, and the form adds none that is there already."""
    saved = {topic_key(topic): topic for topic in settings.topics}
    edited = {key: _topic(form, key, folder, saved.get(key, TopicOptions())) for key in topic_keys(form)}
    topics = [edited.get(topic_key(topic), topic) for topic in settings.topics]
    for key, topic in edited.items():
        if key not in saved and _topic_fields(topic) not in map(_topic_fields, [TopicOptions(), *topics]):
            topics.append(topic)
    return tuple(topics)


def _topic(form: Form, key: str, folder: Folder, saved: TopicOptions) -> TopicOptions:
    """What the form does not show, such as a term's weight, stays as it was."""
    if form.text(f"remove-{key}"):
        return TopicOptions()
    weighed = {_words(term): term for term in saved.terms}
    topic = replace(
        saved,
        description=form.text(f"description-{key}"),
        terms=tuple(weighed.get(line, line) for line in form.lines(f"terms-{key}")),
        exclude=form.lines(f"exclude-{key}"),
    )
    with form.checking(f"examples-{key}"):
        topic = replace(topic, examples=_addresses(form, f"examples-{key}", saved.examples))
    with form.checking(f"keep-{key}"):
        keep = (*_prefixes(form.lines(f"keep-{key}"), saved.keep), *[IMPORTS] * bool(form.text(f"keep-imports-{key}")))
        topic = replace(topic, keep=keep)
    with form.checking(f"ontology-file-{key}"):
        topic = replace(topic, ontology=_ontologies(form, key, folder, saved))
    if not (topic.description or topic.terms or topic.examples or topic.ontology):
        if topic.exclude or topic.keep:
            form.errors[f"description-{key}"] = "Say what the topic is. With no topic, every page is kept anyway."
        return TopicOptions()
    with form.checking(f"description-{key}"):
        if not (topic.ontology or topic.examples or re.search(r"\w", topic.description + form.text(f"terms-{key}"))):
            raise UsageError("Describe the topic in a few words.")
        load_topics([topic], folder.root)
    return topic


def _ontologies(form: Form, key: str, folder: Folder, saved: TopicOptions) -> tuple[str, ...]:
    """An upload replaces an earlier file of the same name."""
    chosen = form.values.setdefault(f"ontology-{key}", [])
    offered = {*saved.ontology, *uploads.bundled_ontologies()}
    chosen[:] = [name for name in chosen if name in offered or uploads.is_kept(name, "ontologies")]
    if upload := form.upload(f"ontology-file-{key}"):
        terms, skipped = upload.read_with(read_ontology)
        _note_rows(form, upload.name, len(terms), [(row.line, row.text, row.why) for row in skipped])
        others = [name for name in chosen if PurePosixPath(name).name != upload.safe_name]
        if others != chosen:
            form.notes.append(f"{upload.name} replaces the earlier file of that name.")
        chosen[:] = [*others, upload.keep(folder, "ontologies")]
    return tuple(dict.fromkeys(chosen))


def _addresses(form: Form, name: str, saved: tuple[str, ...]) -> tuple[str, ...]:
    """The addresses in a field. Those already saved keep their spelling, and so their comments in the file."""
    known, found, wrong = set(saved), [], []
    for row in seed_rows(form.text(name)):
        if row.text in known:
            found.append(row.text)
            continue
        if _PASSWORD.search(row.text):
            raise UsageError(f"Line {row.number} holds a name or password. Give the address without it.")
        found += row.addresses
        if not row.addresses:
            wrong.append(f"line {row.number} ({row.text[:60]!r})")
        elif row.addresses != [urls.typed(row.text)] and len(form.notes) < _ROWS_NAMED:
            form.notes.append(f"“{row.text[:200]}” was read as {' and '.join(row.addresses)}")
    if wrong:
        raise UsageError(f"There is no web address on {', '.join(wrong[:10])}. Write each like https://example.org/.")
    form.values[name] = ["\n".join(found)]
    distinct: dict[str | None, str] = {}
    for address in found:
        distinct.setdefault(urls.typed(address), address)
    return tuple(distinct.values())


def _prefixes(lines: tuple[str, ...], saved: tuple[str, ...]) -> tuple[str, ...]:
    for line in lines:
        if line not in saved and (len(line.split()) > 1 or not (line[0] in "/*" or urls.typed(line))):
            raise UsageError(f"{line[:60]!r} is not the start of an address. Write one a line, like example.org/docs/.")
    return lines


def _note_rows(form: Form, name: str, used: int, unused: list[tuple[int, str, str]]) -> None:
    """Each unused row comes with its number, its text and the reason."""
    form.notes.append(f"{name} had {used + len(unused):,} entries, of which {used:,} could be used.")
    for number, text, why in unused[:_ROWS_NAMED]:
        form.notes.append(f"{name}, line {number} (“{text[:80]}”), was left out: {why.removesuffix('.')}.")


def _words(term: str | Term) -> str:
    return term if isinstance(term, str) else term.term
