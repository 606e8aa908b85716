"""The `[serve]` table of gleanery.toml. It lives apart from `web`, because the settings sit below that layer."""

from typing import Annotated

from msgspec import Meta, Struct


class ServeOptions(Struct, frozen=True, forbid_unknown_fields=True):
    title: Annotated[str, Meta(description="The search engine's name, on its page and in its feeds.", min_length=1)] = (
        "Gleanery"
    )
    rate_limit: (
        Annotated[
            int,
            Meta(
                description="Requests a minute for each visitor; 0 is no limit. Unset: none on loopback, else 600.",
                ge=0,
            ),
        ]
        | None
    ) = None
    allowed_hosts: Annotated[
        tuple[str, ...],
        Meta(description="Host names that a server on loopback answers to besides its own, such as a proxy's."),
    ] = ()
    cors_origins: Annotated[
        tuple[str, ...],
        Meta(description='Sites whose scripts may call the API, such as "https://example.org", or "*" for all.'),
    ] = ()
