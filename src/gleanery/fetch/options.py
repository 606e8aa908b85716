"""The [network] table of the settings says how requests are made."""

from typing import Annotated

from msgspec import Meta, Struct

MIB = 1 << 20


class NetworkOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of the HTTP client."""

    contact: Annotated[
        str, Meta(description="A URL or mail address for site owners, sent in the user agent.", pattern=r"^[ -~]*$")
    ] = ""
    allow_private: Annotated[
        tuple[str, ...],
        Meta(description="Private hosts (`wiki.lan:8080`) or ranges (`10.0.0.0/8`) to crawl, besides the seeds."),
    ] = ()
    proxy: Annotated[
        str,
        Meta(
            description="An HTTP proxy for every request. Unset: `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` decide.",
            pattern=r"^(https?://.+)?$",
        ),
    ] = ""
    headers: Annotated[
        dict[str, dict[str, str]],
        Meta(description="Headers, such as Cookie, by origin. `${NAME}` in a value is read from the environment."),
    ] = {}
    max_page_mib: Annotated[float, Meta(description="The largest page, on the wire and decoded.", gt=0)] = 10
    max_sitemap_mib: Annotated[float, Meta(description="The largest sitemap or feed.", gt=0)] = 50
    connect_timeout: Annotated[float, Meta(description="Seconds to connect.", gt=0)] = 10
    read_timeout: Annotated[float, Meta(description="Seconds of silence from a server.", gt=0)] = 20
    fetch_timeout: Annotated[float, Meta(description="Seconds for a whole request.", gt=0)] = 60
