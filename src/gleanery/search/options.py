"""These options are what an operator can set about searching.

They travel with each snapshot, so that replicas answer alike.
"""

from typing import Annotated

from msgspec import Meta, Struct


class SearchOptions(Struct, frozen=True, forbid_unknown_fields=True):
    synonyms: Annotated[
        tuple[tuple[str, ...], ...],
        Meta(description='Groups of terms that mean the same, such as [["esl", "english as a second language"]].'),
    ] = ()
    pinned: Annotated[
        dict[str, tuple[str, ...]],
        Meta(description='Pages to put first for a query, such as {"fees" = ["https://example.org/prices"]}.'),
    ] = {}
    weights: Annotated[
        dict[str, Annotated[float, Meta(gt=0, le=100)]],
        Meta(description='Factors for the scores of sites or folders, such as {"example.org/archive/" = 0.3}.'),
    ] = {}
    facet_values: Annotated[int, Meta(description="The most values that a reply lists for one facet.", ge=1)] = 20
