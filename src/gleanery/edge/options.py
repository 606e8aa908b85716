"""Declare the [edge] table of the settings."""

from typing import Annotated

from msgspec import Meta, Struct

from gleanery.errors import UsageError
from gleanery.offload.jobs import Power


class EdgeOptions(Struct, frozen=True, forbid_unknown_fields=True):
    origin: Annotated[
        str,
        Meta(
            description="Makes this folder a replica of a server, or of an `s3://` or `hdfs://` storage.url.",
            pattern=r"^((https?|s3|hdfs)://[^\s?#@/][^\s?#@]*)?$",
        ),
    ] = ""
    endpoint: Annotated[str, Meta(description="The address of an S3 server that is not Amazon's.")] = ""
    interval: Annotated[float, Meta(description="Seconds between checks for a new snapshot.", ge=0.01, le=86_400)] = 10
    cache: Annotated[int, Meta(description="Keep this many replies, and no copy. 0 keeps a copy.", ge=0)] = 0
    offload: Annotated[bool, Meta(description="Run stages of a search at the origin when that pays.")] = True
    power: Annotated[Power, Meta(description="Watts for the energy model: cpu, idle, send and receive.")] = Power()

    def refuse_on_edge(self) -> None:
        """Refuse work that needs the archive, the sponsors' ledger or a build's report, if this is an edge."""
        if self.origin:
            raise UsageError(f"This folder is an edge, and holds only search data. Do that at {self.origin}.")
