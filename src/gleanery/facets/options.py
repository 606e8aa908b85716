"""What the operator can say about filters."""

from typing import Annotated

from msgspec import Meta, Struct

BUILT_IN = ("site", "lang", "year", "filetype", "topic")
"""The filters that the engine gives every page."""


class FacetOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """Corrections to the filters, built-in ones too. Case, plurals and spacing make no difference in any of them."""

    rename: Annotated[
        dict[str, str],
        Meta(description='New names for attributes, as in { difficulty = "level" }. Two may share one new name.'),
    ] = {}
    merge: Annotated[
        dict[str, dict[str, str]],
        Meta(description='Values to replace, by attribute, as in { level = { Novice = "Beginner" } }.'),
    ] = {}
    hide: Annotated[
        tuple[str, ...],
        Meta(description='Attributes or single values to leave out, as in ["author", "tag:misc"].'),
    ] = ()
    accept: Annotated[
        tuple[str, ...],
        Meta(description='Doubtful filters to show, each as a site and a name, as in ["example.org/series"].'),
    ] = ()
