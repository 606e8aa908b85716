"""These options make up one `[[topics]]` table of the settings."""

from typing import Annotated

from msgspec import Meta, Struct


class Term(Struct, frozen=True, forbid_unknown_fields=True):
    """A word or phrase that speaks for a topic."""

    term: Annotated[str, Meta(description="The word or phrase.", min_length=1)]
    weight: Annotated[float, Meta(description="How strongly it speaks for the topic.", gt=0, le=1)] = 1.0
    synonyms: Annotated[tuple[str, ...], Meta(description="Other names that count as this term.")] = ()
    related: Annotated[tuple[str, ...], Meta(description="Subjects that search suggests beside it.")] = ()


class TopicOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """A subject, given by any mix of a description, terms, example pages and ontologies."""

    name: Annotated[str, Meta(description="Its value in the topic facet. By default, the description's start.")] = ""
    description: Annotated[str, Meta(description="The subject in a line of plain words.")] = ""
    terms: Annotated[
        tuple[str | Term, ...],
        Meta(description="Words and phrases, each a string or a table of `term`, `weight` and `synonyms`."),
    ] = ()
    exclude: Annotated[
        tuple[str, ...], Meta(description="A page with one of these in its title or opening is off topic.")
    ] = ()
    veto: Annotated[tuple[str, ...], Meta(description="Words that the topic must not learn from its pages.")] = ()
    examples: Annotated[tuple[str, ...], Meta(description="URLs of pages on the topic. They are crawled too.")] = ()
    ontology: Annotated[
        tuple[str, ...],
        Meta(description="SKOS, OWL or CSV files of terms, or the bundled `english-education` and `art`."),
    ] = ()
    relevance_limit: Annotated[
        float, Meta(description="The least relevance at which a page is on topic.", ge=0, le=1)
    ] = 0.5
    keep: Annotated[
        tuple[str, ...],
        Meta(description="Sites or paths, such as `example.org/docs`, that are on topic whole; or `imports`."),
    ] = ()
