"""This module declares the [storage] table of the settings."""

from typing import Annotated

from msgspec import Meta, Struct


class StorageOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """These options say where the archive and derived files are kept."""

    url: Annotated[
        str,
        Meta(
            description="An `s3://` or `hdfs://` home for the archive, derived files and snapshots (`cluster` extra).",
            pattern=r"^((s3|hdfs)://.+)?$",
        ),
    ] = ""
    endpoint: Annotated[str, Meta(description="The address of an S3 server that is not Amazon's.")] = ""
    local_index: Annotated[
        bool, Meta(description="Keep the whole index here too. If not, each shard fetches its share from the `url`.")
    ] = True

    def __post_init__(self) -> None:
        if not (self.local_index or self.url):
            raise ValueError("local_index = false needs a url at which to keep the index")
