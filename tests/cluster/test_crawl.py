import signal
import threading
from itertools import pairwise

from gleanery.crawl import remote_fetcher
from tests.cluster.stories import meanwhile
from tests.loopback import Reply, html
from tests.projects import harvest


def pages(count):
    return {"/": html("Home", *(f"/p{n}" for n in range(count))), "*": lambda request: html(request.path)}


def test_many_workers_are_one_polite_crawler(site, new_project, dask):
    site.pages = pages(24) | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.1\nDisallow: /p3$"}
    local = new_project(site.url)
    harvest(local)
    site.log.clear()
    refusals = [Reply(status=429, headers={"Retry-After": "1"})]
    site.pages["/p9"] = lambda _: refusals.pop() if refusals else html("/p9")

    project = new_project(site.url)
    with meanwhile(lambda: len(site.log) > 3, lambda: dask.add_worker(wait=False)):
        harvest(project, cluster=dask.address, per_host=4)

    assert list(project.pages()) == list(local.pages())
    targets = [seen.target for seen in site.log]
    gaps = [later.at - earlier.at for earlier, later in pairwise(site.log)]
    assert targets.count("/robots.txt") == 1
    assert min(gaps) >= 0.1
    assert gaps[targets.index("/p9")] >= 1


def test_a_frozen_workers_urls_go_to_another_and_its_late_answer_is_ignored(site, new_project, dask, monkeypatch):
    kept, frozen = dask.workers[1], dask.workers[0]
    kept.terminate()
    kept.wait()
    editions = iter(["An aardvark.", "A zebra."])
    replaced = threading.Event()

    def freeze_the_reader(_):
        text = next(editions)
        if "aardvark" in text:
            frozen.send_signal(signal.SIGSTOP)
            dask.add_worker(wait=False)
        else:
            frozen.send_signal(signal.SIGCONT)
            replaced.set()
        return html("Changing", text=text)

    site.pages = pages(4) | {"/p1": freeze_the_reader}
    project = new_project(site.url, network={"fetch_timeout": 1}, archive={"parse_timeout": 1})
    monkeypatch.setattr(remote_fetcher, "TERM_SECONDS", 5)

    assert len(harvest(project, cluster=dask.address)) == 5
    assert replaced.is_set()
    assert (project.search("aardvark").total, project.search("zebra").total) == (0, 1)


def test_a_page_that_takes_down_its_parser_is_set_aside(site, new_project, dask):
    site.pages = pages(3) | {"/p1": "<p><a href=a>a</a> b" * 330_000}
    project = new_project(site.url, archive={"parse_timeout": 0.5})
    assert project.crawl(cluster=dask.address).fetched == 3
    assert project.why(site.url + "/p1").reason == "unreadable"
    assert all(worker.poll() is None for worker in dask.workers)
