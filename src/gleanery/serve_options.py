"""This is the `[serve]` table of gleanery.toml. It lives apart from `web`, as the settings sit below that layer."""

from ipaddress import ip_network
from typing import Annotated

from msgspec import Meta, Struct

PUBLIC_RATE_LIMIT = 600


class ServeOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """These options say how the server looks, where it is reached, and who may use it."""

    title: Annotated[str, Meta(description="The name on the search page and its feeds.", min_length=1)] = "Gleanery"
    logo: Annotated[str, Meta(description="A PNG, JPEG, GIF, WebP or SVG file in the project's folder.")] = ""
    accent: Annotated[
        str, Meta(description='The colour of buttons and ticks, such as "#8a1538".', pattern="^$|^#[0-9a-fA-F]{6}$")
    ] = ""
    introduction: Annotated[str, Meta(description="Markdown to show on the front page.")] = ""
    footer: Annotated[str, Meta(description="Markdown to show at the foot of every public page.")] = ""
    style_sheet: Annotated[str, Meta(description="A CSS file in the project's folder, for the public pages.")] = ""
    site_names: Annotated[
        dict[str, str], Meta(description='Names to show for sites, as in { "docs.example.org" = "The manual" }.')
    ] = {}
    public_url: Annotated[
        str,
        Meta(
            description='Where visitors reach the server through a proxy, such as "https://example.org/search/".',
            pattern=r"^$|^https?://[^\s/?#@]+(/[\w.~%/-]*)?$",
        ),
    ] = ""
    trusted_proxies: Annotated[
        tuple[str, ...],
        Meta(description='The addresses or networks of proxies that write X-Forwarded-For, such as ["127.0.0.1"].'),
    ] = ()
    rate_limit: Annotated[
        Annotated[int, Meta(ge=0)] | None,
        Meta(
            description=f"Requests a minute per visitor, or 0 for any. Unset: {PUBLIC_RATE_LIMIT} off loopback or "
            "behind a trusted proxy."
        ),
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
        Meta(description="Whether edges and shard fronts need a token. Unset: off loopback, or behind a proxy."),
    ] = None
    cors_origins: Annotated[
        tuple[str, ...],
        Meta(description='Sites whose scripts may call the API, such as "https://example.org", or "*" for all.'),
    ] = ()

    def __post_init__(self) -> None:
        for proxy in self.trusted_proxies:
            ip_network(proxy)

    @property
    def has_proxy(self) -> bool:
        """Whether the settings imply that a proxy brings other machines' requests to loopback."""
        return bool(self.allowed_hosts or self.public_url or self.trusted_proxies)

    @property
    def has_untrusted_proxy(self) -> bool:
        return self.has_proxy and not self.trusted_proxies

    @property
    def base(self) -> str:
        """What goes before a path to make a link to it."""
        return self.public_url.rstrip("/")

    @property
    def hosts(self) -> tuple[str, ...]:
        """The names that the server answers to, besides the one that it is bound to."""
        return (*self.allowed_hosts, *self.public_url.split("/")[2:3])
