"""This module declares the [build] table of the settings."""

from typing import Annotated

from msgspec import Meta, Struct


class BuildOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """These options hold the operator's rulings on pages, and a build's limits."""

    model: Annotated[
        str, Meta(description="An ONNX sentence model for ranking, by Hugging Face name or folder (`models` extra).")
    ] = ""
    remove: Annotated[tuple[str, ...], Meta(description="URLs to keep out of the results, with their copies.")] = ()
    erase: Annotated[
        tuple[str, ...], Meta(description="URLs that are not fetched, and whose text is cut from all stored files.")
    ] = ()
    erased_texts: Annotated[
        dict[str, str], Meta(description="Written by `erase`: a digest of each erased text, to know it at a new URL.")
    ] = {}
    spam: Annotated[tuple[str, ...], Meta(description="URLs that are spam, whatever the rules say.")] = ()
    not_spam: Annotated[tuple[str, ...], Meta(description="URLs that are honest, whatever the rules say.")] = ()
    task_mib: Annotated[
        float,
        Meta(
            description="About how much parsed data one task takes on. An index segment has up to 6 times as much.",
            gt=0,
        ),
    ] = 24
    max_drift: Annotated[
        float, Meta(description="The share of pages that may change before the next build is a full one.", ge=0)
    ] = 0.1
    max_loss: Annotated[
        float,
        Meta(
            description="The share of searchable pages that may be lost in 30 days before a build refuses.", ge=0, le=1
        ),
    ] = 0.1
