"""Read a topic's terms from a thesaurus (SKOS), an ontology (OWL) or a spreadsheet."""

import logging
import re
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gleanery import words
from gleanery.errors import UsageError
from gleanery.topic.options import Term
from gleanery.typed_files import read_rows, read_text

if TYPE_CHECKING:
    from rdflib import Graph, Node

log = logging.getLogger(__name__)

_BUNDLED = Path(__file__).with_name("ontologies")
_TURTLE_SUFFIXES = {".ttl", ".turtle", ".nt"}
_RDF_SUFFIXES = {".rdf", ".owl", ".xml", ".skos", ".rdfs"}
_UNREAD_SUFFIXES = {".numbers", ".json", ".jsonld", ".obo"}
_W3C = "http://www.w3.org/"
_MOST_RELATED = 8
_OBO_SYNONYM = "http://www.geneontology.org/formats/oboInOwl#hasExactSynonym"

_HEADINGS = {
    "term": re.compile(r"(terms?|(key ?)?words?|phrases?|concepts?|(pref(erred)? ?)?labels?|names?)( ?\(.*\))?"),
    "weight": re.compile(r"(weights?|weighting|score|importance)( ?\(.*\))?"),
    "synonyms": re.compile(r"(synonyms?|synonym\(s\)|alias(es)?|variants?|alt ?labels?)( ?\d+| ?\(.*\))?"),
}
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?\s*%?", re.IGNORECASE)
_SYNONYM_BREAK = re.compile(r"[|;,\n，；、]")
_HEADING_WITHIN_ROWS = 6
_SKIPPED_ROWS_SHOWN = 10

Row = tuple[int, list[str]]


class SkippedRow(NamedTuple):
    """Says which row of a file was left out, and why."""

    line: int
    text: str
    why: str


def locate(source: str, folder: Path) -> Path:
    """The file that a setting names: the operator's own if there is one, otherwise a bundled one."""
    own, bundled = folder / Path(source).expanduser(), _BUNDLED / f"{source}.csv"
    return bundled if not own.is_file() and bundled.parent == _BUNDLED and bundled.is_file() else own


def read_terms(path: Path) -> tuple[Term, ...]:
    """The terms of a file. Its wrong rows are reported in the log."""
    terms, skipped = read_ontology(path)
    if skipped:
        listed = "; ".join(f"line {row.line}: {row.why}" for row in skipped[:_SKIPPED_ROWS_SHOWN])
        log.warning("Left out %d of the rows of %s. %s", len(skipped), path, listed)
    return terms


def read_ontology(path: Path) -> tuple[tuple[Term, ...], list[SkippedRow]]:
    """The terms of a file, and the rows that are wrong. A file with no good row is refused."""
    suffix = path.suffix.lower()
    if suffix in _UNREAD_SUFFIXES:
        raise UsageError(f"Cannot read terms from a {suffix} file such as {path}. Save it as CSV, Turtle or RDF/XML.")
    is_rdf = suffix in _TURTLE_SUFFIXES | _RDF_SUFFIXES
    found = list(_labelled_concepts(_read_graph(path)) if is_rdf else _listed_terms(path))
    terms = tuple(term for term in found if isinstance(term, Term))
    skipped = [row for row in found if isinstance(row, SkippedRow)]
    if skipped and not terms:
        raise UsageError(f"{path}, line {skipped[0].line}: {skipped[0].why}")
    if not terms:
        expected = "SKOS concepts or OWL classes with labels" if is_rdf else "a term on each line"
        raise UsageError(f"{path} holds no terms. It should have {expected}.")
    return terms, skipped


def _read_graph(path: Path) -> "Graph":
    """Only the file itself is read: imports and external entities are never fetched."""
    from xml.sax import SAXParseException

    from rdflib import Graph
    from rdflib.exceptions import ParserError
    from rdflib.plugins.parsers.notation3 import BadSyntax

    text = read_text(path)
    is_xml = re.match(r"\s*<(\?xml|!|[\w:]+\s+xml)", text) is not None
    try:
        # The text is decoded already, so an XML declaration could only mislead.
        return Graph("SimpleMemory").parse(
            data=re.sub(r"\A\s*<\?xml.*?\?>", "", text), format="xml" if is_xml else "turtle", publicID="file:///"
        )
    except SAXParseException as error:
        place, problem = f", line {error.getLineNumber()}", error.getMessage()
    except BadSyntax as error:
        place, problem = f", line {error.lines + 1}", error._why
    except ParserError as error:
        line, problem = re.sub(r"\A.*?:(\d+):\d+: ", r"\1\n", str(error)).rpartition("\n")[::2]
        place = f", line {line}" if line else ""
    except (AssertionError, IndexError, ValueError):  # what the Turtle parser raises on a file that is cut short
        place, problem = f", line {len(text.splitlines())} or before", "a statement is unfinished"
    kind = "RDF/XML" if is_xml else "Turtle"
    raise UsageError(f"{path}{place}: not valid {kind} ({problem}). Correct it, or export the file again.")


def _labelled_concepts(graph: "Graph") -> Iterator[Term]:
    from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef

    concepts = {node for kind in (SKOS.Concept, OWL.Class, RDFS.Class) for node in graph.subjects(RDF.type, kind)}
    concepts.update(graph.subjects(SKOS.prefLabel))
    concepts -= {*graph.subjects(RDF.type, SKOS.ConceptScheme), *graph.subjects(OWL.deprecated, Literal(True))}
    named = sorted(node for node in concepts if isinstance(node, URIRef) and not str(node).startswith(_W3C))
    names: dict[Node, list[str]] = {concept: found for concept in named if (found := _names(graph, concept))}
    for concept, (name, *synonyms) in names.items():
        related: list[str] = []
        for relation in (SKOS.related, SKOS.narrower, SKOS.broader, RDFS.subClassOf):
            # A thesaurus often states a relation in one direction only.
            others = {*graph.objects(concept, relation), *graph.subjects(relation, concept)}
            related += sorted(names[other][0] for other in others if other in names and other != concept)
        yield Term(name, 1.0, tuple(synonyms), tuple(dict.fromkeys(related))[:_MOST_RELATED])


def _names(graph: "Graph", concept: "Node") -> list[str]:
    """Its labels in all languages, with the preferred English one first. A class with none goes by its identifier."""
    from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef

    names: list[str] = []
    for relation in (SKOS.prefLabel, RDFS.label, SKOS.altLabel, SKOS.hiddenLabel, URIRef(_OBO_SYNONYM)):
        labels = [label for label in graph.objects(concept, relation) if isinstance(label, Literal)]
        names += map(str, sorted(labels, key=lambda label: ((label.language or "en")[:2] != "en", str(label))))
    if not names and (concept, RDF.type, OWL.Class) in graph:
        names = [re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.split(r"[#/:]", str(concept))[-1])]
    return list(dict.fromkeys(" ".join(name.split()) for name in names if name.strip()))


def _listed_terms(path: Path) -> Iterator[Term | SkippedRow]:
    roles, rows = _columns(read_rows(path))
    for line, cells in rows:
        row: dict[str, list[str]] = {"term": [], "weight": [], "synonyms": [], "": []}
        # Synonyms that were typed without quotes spill into further cells.
        for role, cell in zip(chain(roles, repeat(roles[-1])), cells, strict=False):
            if cell:
                row[role].append(" ".join(cell.split()) if role == "term" else cell)
        if not row["term"] and (row["weight"] or row["synonyms"]):
            yield SkippedRow(line, ", ".join(cells), "the term is missing. Each row needs one, in a column named term.")
        repeats_headings = len(cells) > 1 and list(map(_role, cells)) == roles
        if row["term"] and words.tokens(row["term"][0]) and not repeats_headings:
            synonyms = (" ".join(name.split()) for name in _SYNONYM_BREAK.split("|".join(row["synonyms"])))
            if weight := _weight(cell := ",".join(row["weight"])):
                yield Term(row["term"][0], weight, tuple(filter(None, synonyms)))
            else:
                why = (
                    f"{cell!r} is not a weight. Give a number above 0 and at most 1. "
                    "If this row holds headings, name them term, weight and synonyms."
                )
                yield SkippedRow(line, ", ".join(cells), why)


def _columns(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """What each column holds, and the rows below any headings. With none, the order is term, weight, synonyms."""
    for place, (_, cells) in enumerate(rows[:_HEADING_WITHIN_ROWS]):
        roles = list(map(_role, cells))
        heads_a_list = place == 0 and roles[0] == "term" and not any(map(_NUMBER.fullmatch, cells))
        if len(set(roles) - {""}) > 1 or heads_a_list:
            return roles, rows[place + 1 :]
    has_weights = any(_NUMBER.fullmatch(cell) for _, cells in rows for cell in cells[1:2])
    return ["term", "weight", "synonyms"] if has_weights else ["term", "synonyms"], rows


def _role(heading: str) -> str:
    plain = heading.lower().replace("_", " ").strip(" :*")
    return next((role for role, pattern in _HEADINGS.items() if pattern.fullmatch(plain)), "")


def _weight(cell: str) -> float | None:
    if not cell:
        return 1.0
    if _NUMBER.fullmatch(cell):
        weight = float(cell.rstrip("%").replace(",", ".").replace("−", "-")) / (100 if cell.endswith("%") else 1)
        if 0 < weight <= 1:
            return weight
    return None
