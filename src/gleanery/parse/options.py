"""This module declares the [archive] table of the settings."""

from typing import Annotated

from msgspec import Meta, Struct


class ArchiveOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """These options limit the archive's size and the parsing of its records."""

    budget_mib: Annotated[
        float,
        Meta(
            description="Past this size, counting parsed pages, superseded captures go. Current ones never do.",
            gt=0,
        ),
    ] = 10_240
    file_mib: Annotated[float, Meta(description="The size at which a WARC file is sealed.", gt=0)] = 32
    min_free_mib: Annotated[
        float, Meta(description="Writing stops when the disk has less room than this plus one snapshot.", ge=0)
    ] = 200
    max_links: Annotated[int, Meta(description="Links taken from one page.", ge=0)] = 5000
    parse_timeout: Annotated[float, Meta(description="Seconds to parse one page.", gt=0)] = 30
