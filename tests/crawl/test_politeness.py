import socket
import subprocess
import sys
import threading
import time
from itertools import pairwise

import pytest

from gleanery.errors import GleaneryError
from gleanery.fetch import robots
from tests.loopback import Reply, html, redirect
from tests.projects import harvest


def small_site(pages=3):
    return {"/": html("Home", *(f"/p{n}" for n in range(pages))), "*": lambda request: html(f"Page {request.path}")}


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.log)]


def test_a_missing_robots_file_allows_all(new_site, new_project):
    error_page = "User-agent: *\nDisallow: /"
    sites = [new_site({"/robots.txt": Reply(error_page, status), "/": html("Home")}) for status in (401, 403, 404, 410)]
    assert new_project(*(site.url for site in sites)).crawl().fetched == 4


def test_a_failing_robots_file_allows_nothing_until_it_recovers(new_site, new_project):
    faults = [
        Reply(status=503),
        Reply(status=429),
        lambda _: None,
        lambda request: request.server.closing.wait(5) and None,
    ]
    sites = [new_site(small_site(1) | {"/robots.txt": fault}) for fault in faults]
    project = new_project(*(site.url for site in sites), network={"read_timeout": 0.3})
    with pytest.raises(GleaneryError, match=r"robots\.txt"):
        project.crawl()
    assert not any(site.asked for site in sites)
    assert all(host.trouble and host.waiting for host in project.status().hosts)

    for site in sites:
        del site.pages["/robots.txt"]
    assert project.crawl().fetched == 8
    assert not any(host.trouble for host in project.status().hosts)


def test_redirected_rules_bind_the_host_that_was_asked(new_site, new_project):
    second = new_site(small_site(2) | {"/robots.txt": "User-agent: *\nDisallow: /p1"})
    second.pages["/a/robots.txt"] = "User-agent: *\nDisallow: /p0"
    hops = {f"/r{n}": redirect(f"/r{n + 1}") for n in range(3)} | {"/r3": redirect(second.url + "/a/robots.txt")}
    first = new_site(small_site(2) | hops | {"/robots.txt": redirect("/r0")})
    new_project(first.url, second.url).crawl()
    assert [target for target in first.asked if target.startswith("/p")] == ["/p1"]
    assert [target for target in second.asked if target.startswith("/p")] == ["/p0"]


def test_rules_are_read_once_before_any_page_and_again_when_old(site, new_project, monkeypatch):
    site.pages = small_site(50)
    new_project(site.url).crawl(per_host=8)
    assert [number for number, seen in enumerate(site.log) if seen.target == "/robots.txt"] == [0]

    def change_rules(_):
        site.pages["/robots.txt"] = "User-agent: *\nDisallow: /p"
        return html("Home", "/p0", "/q")

    monkeypatch.setattr(robots, "LIFETIME", 0)
    site.pages["/"], site.log[:] = change_rules, []
    new_project(site.url).crawl()
    assert site.asked == ["/", "/q"]


def test_crawl_delay_paces_every_request_and_a_huge_one_sets_the_host_aside(new_site, new_project):
    pages = {"/": html("Home", "/old", "/flaky"), "/old": redirect("/new"), "/new": html("New")}
    slow = new_site(pages | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.25", "/flaky": Reply(status=500)})
    frozen = new_site(pages | {"/robots.txt": "User-agent: *\nCrawl-delay: 86400"})
    project = new_project(slow.url, frozen.url)
    project.crawl(per_host=8)
    assert slow.asked.count("/flaky") == 3
    assert min(gaps(slow)) >= 0.25
    assert [seen.target for seen in frozen.log] == ["/robots.txt"]
    assert "86400" in project.why(frozen.url).trouble


def test_one_request_at_a_time_by_default(site, new_project):
    busy, overlaps = threading.Lock(), []

    def answer(request):
        overlaps.append(busy.locked())
        with busy:
            time.sleep(0.01)
        return html(request.path)

    site.pages = small_site(10) | {"*": answer}
    new_project(site.url).crawl(delay=0.02)
    assert overlaps == [False] * 10
    assert min(gaps(site)) >= 0.02


def test_retry_after_holds_the_whole_host(site, new_project):
    refusals = [Reply(status=429, headers={"Retry-After": "1"})]
    site.pages = small_site(6) | {"/p2": lambda _: refusals.pop() if refusals else html("Second try")}
    assert new_project(site.url).crawl().fetched == 7
    assert gaps(site)[[seen.target for seen in site.log].index("/p2")] >= 1


def test_a_long_wait_ends_the_crawl_and_outlives_it(site, new_project):
    site.pages = small_site(6) | {"/p2": Reply(status=503, headers={"Retry-After": "31536000"})}
    project = new_project(site.url)
    [(host, trouble)] = project.crawl().troubles
    assert (host, trouble.reason) == (site.host, "HTTP 503")
    requests = len(site.log)
    project.crawl()
    assert site.asked[-1] == "/p2"
    assert len(site.log) == requests


def test_a_stalled_host_holds_up_no_other(new_site, new_project):
    healthy = [new_site(small_site()) for _ in range(10)]

    def stall(request):
        while not all(len(site.asked) == 4 for site in healthy) and not request.server.closing.wait(0.02):
            pass
        return html(request.path)

    stalled = new_site(small_site(3000) | {"*": stall})
    project = new_project(stalled.url, *(site.url for site in healthy), crawl={"concurrency": 4})
    assert project.crawl(max_pages=45).fetched == 45
    assert project.status().skipped == {}


def test_broken_pages_do_not_cost_the_rest_of_their_host(site, new_project):
    site.pages = small_site(30) | {f"/p{n}": Reply(status=500) for n in range(6)}
    site.pages |= {f"/p{n}": Reply("plain", headers={"Content-Encoding": "gzip"}) for n in range(6, 12)}
    site.pages["/p12"] = html("Sign in", text="Please log in to continue.")
    progress = new_project(site.url).crawl()
    assert (progress.fetched, progress.troubles) == (18, ())


def test_a_host_that_blocks_every_page_is_left_alone(site, new_project):
    site.pages = small_site(40)
    project = new_project(site.url)
    before = harvest(project)
    site.pages = {"*": html("Just a moment...", text="Checking your browser before accessing the site.")}
    site.log.clear()

    assert harvest(project, refresh=True) == before
    assert len(site.asked) < 10
    assert project.status().hosts[0].trouble.startswith("blocked")
    assert project.search("browser").total == 0


@pytest.mark.parametrize(
    "screen", [lambda path: redirect(path, 302), lambda _: redirect("/", 302), lambda _: Reply(status=403)]
)
def test_robots_are_read_through_a_cookie_check(site, new_project, inline_workers, screen):
    pages = {"/robots.txt": "User-agent: *\nDisallow: /p0", "/": html("Home", "/p0", "/p1")}
    cookie = 'seen={"at": 1, "by": "a b"}'

    def answer(request):
        if request.headers["Cookie"] == cookie:
            return pages.get(request.path, html(request.path))
        reply = screen(request.path) if request.path == "/robots.txt" else redirect(request.path, 302)
        reply.headers["Set-Cookie"] = f"{cookie}; Path=/"
        return reply

    site.pages = {"*": answer, "/robots.txt": answer}
    assert harvest(new_project(site.url)) == {"/", "/p1"}
    assert "/p0" not in site.asked


@pytest.mark.parametrize("max_pages", [None, 4])
def test_names_that_never_resolve_hold_up_no_live_one(site, new_project, inline_workers, monkeypatch, max_pages):
    """The dead names answer only once the live host is done, so any wait for them would last for ever."""
    resolve = socket.getaddrinfo

    def stub(name, port, *options):
        if name == "live.test":
            return resolve("127.0.0.1", port, *options)
        while len(site.asked) < 4 and not site.closing.wait(0.05):
            pass
        raise socket.gaierror(socket.EAI_AGAIN, "timed out")

    monkeypatch.setattr(socket, "getaddrinfo", stub)
    site.pages = small_site()
    seeds = [*(f"http://dead{n}.test/" for n in range(14)), f"http://live.test:{site.server_port}/"]
    progress = new_project(*seeds, crawl={"concurrency": 8}).crawl(max_pages=max_pages, max_time=50)
    assert progress.fetched == 4
    assert len(progress.troubles) == 14 or max_pages


def test_many_hosts_fit_in_few_file_descriptors(site, new_project):
    script = """if True:
        import resource, socket, gleanery.cli
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))
        resolve = socket.getaddrinfo
        socket.getaddrinfo = lambda name, *rest: resolve("127.0.0.1", *rest)
        gleanery.cli.main()"""
    site.pages = {"/": html("Home")}
    seeds = [f"http://host{n}.test:{site.server_port}/" for n in range(120)]
    project = new_project(*seeds, crawl={"tries": 1, "sitemaps": False})
    subprocess.run([sys.executable, "-c", script, "crawl", project.folder.root], check=True, capture_output=True)
    assert project.status().fetched == 120
