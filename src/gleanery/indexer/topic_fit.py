"""Keep what has been learnt of the topics from one build to the next, and tell when it no longer holds for a host.

A site or folder that is wholly on topic lets in pages on the strength of the others. That is sound only while it has
much the same pages as when it was judged.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from gleanery.indexer.shared import Shared
from gleanery.topic.devoted_sites import folders_of

_FEWEST_CHANGES, _SHARE_OF_FOLDER = 5, 0.2
_SHARE_OF_HOST = 0.001
"""All of a host is read to judge it again, which a few pages in one small folder of a giant are not worth."""


class TopicFit(Struct, frozen=True):
    """A fit is what has been learnt of the topics, by which updates judge new pages."""

    assessments: list[Shared] = []
    """One for each group of sites."""
    groups: dict[str, int] = {}
    """By host. All others belong to the first."""
    leeway: dict[str, int] = {}
    """For each site or folder that is wholly on a topic, how many more of its pages may come, change or go."""

    def after_changes(self, changed_urls: Iterable[str]) -> tuple["TopicFit", set[str]]:
        """With it come the hosts that must now be learnt again."""
        changes = Counter(name for url in changed_urls for name in folders_of(url) if name in self.leeway)
        left = {name: self.leeway[name] - count for name, count in changes.items()}
        return replace(self, leeway=self.leeway | left), {_host(name) for name in left if left[name] <= 0}

    def with_lessons(self, lessons: list[tuple[Shared, Mapping[str, int]]], devoted: Mapping[str, int]) -> "TopicFit":
        """Each new assessment comes with its hosts, and their numbers of pages. `devoted` is theirs, added up."""
        assessments, groups, sizes = [*self.assessments], dict(self.groups), Counter[str]()
        for assessment, hosts in lessons:
            groups |= dict.fromkeys(hosts, len(assessments))
            assessments.append(assessment)
            sizes.update(hosts)
        leeway = {name: left for name, left in self.leeway.items() if _host(name) not in sizes}
        for name, pages in devoted.items():
            if host_pages := sizes[_host(name)]:
                leeway[name] = round(max(_FEWEST_CHANGES, _SHARE_OF_FOLDER * pages, _SHARE_OF_HOST * host_pages))
        in_use = {old: new for new, old in enumerate(sorted({0, *groups.values()}))}
        groups = {host: in_use[old] for host, old in groups.items() if old}
        return TopicFit([assessments[old] for old in in_use], groups, leeway)


def _host(folder: str) -> str:
    return folder.partition("/")[0]
