"""The `[serve]` table of gleanery.toml. It lives apart from `web`, because the settings sit below that layer."""

from typing import Annotated

from msgspec import Meta, Struct

PUBLIC_RATE_LIMIT = 600


class ServeOptions(Struct, frozen=True, forbid_unknown_fields=True):
    title: Annotated[str, Meta(description="The name on the search page and its feeds.", min_length=1)] = "Gleanery"
    rate_limit: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(description=f"Requests a minute per visitor, or 0 for any. Unset: {PUBLIC_RATE_LIMIT} off loopback."),
    ] = None
    allowed_hosts: Annotated[
        tuple[str, ...],
        Meta(description="Host names that a server on loopback answers to besides its own, such as a proxy's."),
    ] = ()
    search_log: Annotated[bool, Meta(description="Count what visitors search for. No address is kept.")] = True
    log_file: Annotated[
        str, Meta(description="Where to log requests and events as JSON lines, or `-` for standard output.")
    ] = ""
    shards: Annotated[
        tuple[Annotated[tuple[Annotated[str, Meta(pattern="^https?://")], ...], Meta(min_length=1)], ...],
        Meta(description="Search through shard servers: for each shard in turn, the addresses of its replicas."),
    ] = ()
    replica_token: Annotated[
        bool | None,
        Meta(description="Whether edges and shard fronts need a token. Unset: off loopback, or with allowed_hosts."),
    ] = None
    cors_origins: Annotated[
        tuple[str, ...],
        Meta(description='Sites whose scripts may call the API, such as "https://example.org", or "*" for all.'),
    ] = ()

    @property
    def has_proxy(self) -> bool:
        """Names in allowed_hosts mean that a proxy brings other machines' requests to loopback."""
        return bool(self.allowed_hosts)
