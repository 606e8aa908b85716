"""The [crawl] table of the settings says where the crawl goes, how fast, and when it stops."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Reach = Literal["site", "web"]


class CrawlOptions(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings of the crawl."""

    scope: Annotated[
        Reach | None,
        Meta(description="`site` keeps to the seeds' hosts; `web` goes anywhere. Unset: `web` if there is a topic."),
    ] = None
    include: Annotated[
        tuple[str, ...], Meta(description="Crawl only under these, such as `example.org/docs/`. `*` matches anything.")
    ] = ()
    exclude: Annotated[tuple[str, ...], Meta(description="Never crawl or show pages under these.")] = ()
    strategy: Annotated[str, Meta(description="How links are ordered.")] = "adaptive"
    tolerance: Annotated[int, Meta(description="Off-topic pages in a row that the crawl will cross.", ge=0)] = 3
    max_pages: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        Meta(description="The most pages to fetch in all. Failures, and pages that have gone, do not count."),
    ] = None
    max_time: Annotated[Annotated[float, Meta(gt=0)] | None, Meta(description="Seconds for one crawl.")] = None
    min_harvest: Annotated[
        float,
        Meta(
            description="A web crawl with no `max_pages` rests when less than this share of its pages is on topic.",
            ge=0,
            le=1,
        ),
    ] = 0.02
    max_depth: Annotated[int, Meta(description="Links from a seed. A list's next page adds none.", ge=0)] = 20
    delay: Annotated[float, Meta(description="Seconds between requests to a host, or its Crawl-delay.", ge=0)] = 1.0
    per_host: Annotated[int, Meta(description="Requests in flight to one host.", ge=1)] = 1
    concurrency: Annotated[
        int,
        Meta(
            description="Pages being fetched or parsed, over all hosts. Those kept waiting by a host are not counted.",
            ge=1,
        ),
    ] = 64
    tries: Annotated[int, Meta(description="How often to try a URL that gives a temporary error.", ge=1)] = 3
    backoff: Annotated[float, Meta(description="Seconds to rest a host after an error. It doubles.", ge=0)] = 0.5
    max_wait: Annotated[
        float, Meta(description="A host that asks for a longer pause, in seconds, is set aside.", ge=0)
    ] = 300
    max_redirects: Annotated[int, Meta(description="Redirects in a row.", ge=0)] = 10
    max_url_length: Annotated[int, Meta(description="Characters in a URL.", ge=20)] = 2048
    max_segments: Annotated[int, Meta(description="Segments in a path.", ge=1)] = 20
    max_repeats: Annotated[int, Meta(description="Times that one segment may stand in a path.", ge=1)] = 3
    trap_patience: Annotated[
        int, Meta(description="Fetches with nothing new after which a URL pattern counts as a trap.", ge=1)
    ] = 200
    sitemaps: Annotated[bool, Meta(description="Read the sitemaps of the seeds' hosts.")] = True
    render: Annotated[
        bool, Meta(description="Run the scripts of pages that are empty without them, given the `browser` extra.")
    ] = True
    check_cloaking: Annotated[bool, Meta(description="Fetch each page again under a browser's name, and compare.")] = (
        False
    )
    min_revisit_hours: Annotated[float, Meta(description="The shortest time between visits to a page.", gt=0)] = 1
    max_revisit_hours: Annotated[float, Meta(description="The longest time between visits to a page.", gt=0)] = 720
