"""The part of the web that a project covers. The crawl stays inside it, and a build shows nothing else that it got."""

from dataclasses import dataclass
from functools import cached_property

from gleanery import urls
from gleanery.fetch.failure import Reason
from gleanery.frontier.actions import is_action
from gleanery.records import Rejection

OTHER_HOST = Reason.OUT_OF_SCOPE.because("not on a seed's host")


@dataclass(frozen=True)
class Scope:
    """A scope judges a URL by the URL alone."""

    seeds: tuple[str, ...]
    """Resolved URLs, with the topics' examples."""
    whole_web: bool
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @cached_property
    def seed_hosts(self) -> frozenset[str]:
        return frozenset(www + urls.host(seed).removeprefix("www.") for seed in self.seeds for www in ("", "www."))

    def reaches(self, url: str) -> bool:
        """Test the host alone, which is quick."""
        return self.whole_web or urls.host(url) in self.seed_hosts

    def excludes(self, url: str) -> Rejection | None:
        return Reason.EXCLUDED.because("by crawl.exclude") if self._excluded.match(url) else None

    def rejection(self, url: str, *, is_seed: bool = False) -> Rejection | None:
        """Say why a page is outside. A seed, or the page that it redirects to, may lead in from any path."""
        if not self.reaches(url):
            return OTHER_HOST
        if (excluded := self.excludes(url)) or is_seed:
            return excluded
        if self.include and not self._included.match(url):
            return Reason.OUT_OF_SCOPE.because("not under crawl.include")
        if is_action(urls.target(url)):
            return Reason.ACTION.because("it would change something, or is a tool's view of a page")
        return None

    @cached_property
    def _included(self) -> urls.Prefixes:
        return urls.Prefixes(self.include)

    @cached_property
    def _excluded(self) -> urls.Prefixes:
        return urls.Prefixes(self.exclude)
