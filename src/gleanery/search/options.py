"""What an operator can set about searching. It travels with each snapshot, so that replicas answer alike."""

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
    facet_values: Annotated[int, Meta(description="The most values that a reply lists for one facet.", ge=1)] = 20
