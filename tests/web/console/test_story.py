"""The real command and a real browser."""

import re
import signal
import subprocess
from contextlib import contextmanager

import httpx2
from playwright.sync_api import expect

from gleanery import Project
from tests.consoles import Console
from tests.loopback import html
from tests.projects import COMMAND, configure, paths
from tests.services import wait_for

PATIENCE_MS = 60_000
PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><circle r="1"/></svg>'


@contextmanager
def console_link(*words):
    with subprocess.Popen([*COMMAND, *map(str, words), "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[1] for line in process.stderr if (found := re.match(r"Console at (\S+)", line)))
        finally:
            process.send_signal(signal.SIGINT)
            print(log := process.communicate(timeout=60)[1])  # for a failure's report
    assert "Traceback" not in log


def test_from_an_empty_folder_to_a_branded_corrected_and_filtered_search(browser, web, tmp_path):
    page, visitor, complaints = browser.new_page(), browser.new_page(viewport={"width": 340, "height": 600}), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))

    def press(name, within=page):
        within.get_by_role("button", name=name, exact=True).click()

    def tour(console):
        """Every page loads, and fits a phone."""
        visitor.goto(console)
        for href in visitor.locator(".menu a").evaluate_all("links => links.map(link => link.href)"):
            assert visitor.goto(href).ok
            assert visitor.locator("html").evaluate("root => root.scrollWidth") == 340, href

    def act(name, within=page):
        press(name, within)
        page.wait_for_load_state()
        for href in page.locator(".menu a").evaluate_all("links => links.map(link => link.href)"):
            assert page.request.get(href).ok, href

    def await_state(words):
        expect(page.locator(".state")).to_have_text(words, timeout=PATIENCE_MS)

    with console_link("serve", tmp_path / "new") as link:
        page.goto(link)
        assert "token" not in page.url
        page.get_by_label("What is it about?").fill(web.topics[0])
        seeds = {"name": "seeds.txt", "mimeType": "text/plain", "buffer": "\n".join(web.seeds).encode()}
        page.get_by_label("Or add them from a file").set_input_files(seeds)
        page.get_by_label("Follow links").select_option("Only these sites")
        page.get_by_text("Strategy, time and politeness").click()
        page.get_by_label("Seconds between").fill("none")
        press("Save and crawl")

        expect(page.get_by_label("Seconds between")).to_have_accessible_description(re.compile("not a number"))
        page.get_by_label("Seconds between").fill("0")
        page.get_by_label("The page's address").fill(f"{web.seeds[0]}lessons/the-past-simple")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="On topic")).to_be_visible(timeout=PATIENCE_MS)
        press("Save and crawl")

        await_state("Up to date")
        expect(page.get_by_role("img", name="Harvest rate")).to_be_visible(timeout=PATIENCE_MS)
        act("Pause")
        await_state("Paused")

        page.get_by_role("link", name="Results").click()
        page.get_by_label("Words to search for").fill("past")
        press("Search")
        unwanted = page.get_by_role("listitem").first
        removed = unwanted.get_by_role("link").get_attribute("href")
        act("Remove", unwanted)
        page.get_by_role("link", name="Filters").click()
        page.get_by_label("Name of the filter level").fill("difficulty")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Name of the filter difficulty")).to_be_visible(timeout=PATIENCE_MS)

        page.get_by_role("link", name="Documents").click()
        (tmp_path / "ours").mkdir()
        (tmp_path / "ours/Staff notes.txt").write_text(f"{web.topics[0]}: quizzes.")
        page.get_by_label("Or a whole folder").set_input_files(tmp_path / "ours")
        act("Upload")
        expect(page.locator(".items li").first).to_contain_text("Searchable", timeout=PATIENCE_MS)

        page.get_by_role("link", name="Appearance").click()
        page.get_by_label("The name on the search page").fill("The grammar room")
        page.get_by_label("Logo").set_input_files({"name": "a.svg", "mimeType": "image/svg+xml", "buffer": PICTURE})
        page.get_by_label("Accent colour").fill("#8a1538")
        button = page.frame_locator("iframe").locator("button.primary")
        expect(button).to_have_css("background-color", "rgb(138, 21, 56)", timeout=PATIENCE_MS)
        act("Save")

        page.get_by_role("link", name="Open search").click()
        expect(page.get_by_role("link", name="The grammar room").locator("img")).to_have_js_property(
            "naturalWidth", 150
        )
        page.get_by_role("combobox", name="Search", exact=True).fill("verb")
        page.keyboard.press("Enter")
        page.get_by_role("complementary", name="Filters").get_by_role("link", name="Beginner").click()

        expect(page.get_by_text("Difficulty: Beginner").first).to_be_visible()
        hits = page.locator(".hit").all_inner_texts()
        assert hits and all("Beginner" in hit for hit in hits)
        found = page.request.get(link.partition("console")[0] + "api/search?q=past&limit=100").json()["hits"]
        assert found and removed not in [hit["url"] for hit in found]

        page.goto(link.partition("?")[0] + "data")
        act("Roll back to this", page.get_by_role("listitem").last)
        tour(link)
    with console_link("serve", tmp_path / "new") as link:
        tour(link)
    assert not complaints


def test_under_run_the_console_steers_the_crawl_that_the_command_started(site, tmp_path):
    site.pages = {"/": html("Home", "/late"), "/late": lambda request: request.server.closing.wait(60) and None}
    with console_link("run", tmp_path, "--seed", site.url, "--delay", 0) as link:
        client = httpx2.Client(base_url=link.partition("/console")[0], timeout=60, trust_env=False)
        mine = Console(client, Project(tmp_path))
        wait_for(lambda: "/late" in site.asked)

        assert "Whoever started the server overrode" in mine.page("setup")
        assert (mine.do("pause"), paths(mine.project)) == ("Paused", {"/"})


def test_several_workers_share_one_daemon_and_one_set_of_counts(site, new_project):
    site.pages["/"] = html("Home")
    project = new_project(site.url)
    configure(project, serve={"log_file": "log.jsonl"})
    with console_link("serve", project.folder.root, "--workers", 2) as link:
        # A new connection for each request, so that they spread over the workers.
        options = {"headers": {"Connection": "close"}, "timeout": 60, "trust_env": False}
        client = httpx2.Client(base_url=link.partition("/console")[0], **options)
        mine = Console(client, Project(project.folder.root))

        assert (mine.do("start"), paths(project)) == ("Up to date", {"/"})
        for _ in range(30):
            assert "Up to date" in mine.page("state") and client.get("/api/search?q=home").is_success

        counted = 'gleanery_requests_total{route="/api/search",status="200"} 30.0'
        wait_for(lambda: counted in client.get("/metrics", params={"token": project.token("metrics")}).text)
    log = (project.folder.root / "log.jsonl").read_text()
    assert (log.count('"route":"/api/search"'), '"event":"published"' in log) == (30, True)
