"""These options are what an operator can set about the index."""

from typing import Annotated

from msgspec import Meta, Struct


class IndexOptions(Struct, frozen=True, forbid_unknown_fields=True):
    words: Annotated[
        tuple[str, ...],
        Meta(description="Chinese words that are never split. Changing them makes the next build a full one."),
    ] = ()
