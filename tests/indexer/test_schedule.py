import pytest

from gleanery.project.daemon.schedule import LastBuild


@pytest.mark.parametrize(("pages_a_second", "first", "in_first_minute"), [(1, 3, 4), (200, 1, 1)])
def test_a_crawl_is_published_early_and_then_for_a_small_share_of_its_time(pages_a_second, first, in_first_minute):
    builds = [LastBuild()]
    for now in range(1, 7200):
        if builds[-1].is_next_due(now, fetched := now * pages_a_second, is_serving=len(builds) > 1):
            builds.append(LastBuild(now, now + 0.1 + 0.002 * (fetched - builds[-1].fetched), fetched))
    assert (builds[1].began, sum(build.began < 60 for build in builds[1:])) == (first, in_first_minute)
    assert sum(build.ended - build.began for build in builds[:-1]) < 7200 / 15
