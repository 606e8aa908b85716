"""No action of the console breaks any of its pages, in Chromium."""

import importlib
import pkgutil
from urllib.parse import urlsplit

from playwright.sync_api import expect

from gleanery.web import console
from gleanery.web.server import in_background
from tests.loopback import prose
from tests.projects import configure

PATIENCE_MS = 60_000
SEND = """([action, fields]) => {
    const form = Object.assign(document.createElement("form"), { method: "post", action });
    for (const [name, value] of Object.entries(fields)) {
        form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
    document.body.appendChild(form).submit();
}"""
BROKEN = """async (links) => {
    const broken = [];
    for (const link of links) {
        const reply = await fetch(link);
        if (!reply.ok || !(await reply.text()).includes("</html>")) broken.push(link);
    }
    return broken;
}"""


def post_routes():
    modules = [
        importlib.import_module(each.name) for each in pkgutil.iter_modules(console.__path__, f"{console.__name__}.")
    ]
    routes = [route for module in modules if hasattr(module, "router") for route in module.router.routes]
    return {f"/console{route.path}" for route in routes if "POST" in route.methods}


class Operator:
    """After each action, the operator may go Back, and then loads every page."""

    def __init__(self, page, url, project):
        self.page, self.url, self.posted = page, url, set()
        page.on("request", lambda sent: sent.method == "POST" and self.posted.add(urlsplit(sent.url).path))
        self.open(f"setup?token={project.token('console')}")
        self.links = page.locator(".menu a").evaluate_all("links => links.map(link => link.href)")
        self.csrf = page.locator("[name=csrf]").first.input_value()

    def open(self, path):
        assert self.page.goto(f"{self.url.rstrip('/')}/console/{path}").ok

    def press(self, name, back=False):
        self._act(self.page.get_by_role("button", name=name, exact=True).first.click, back)

    def send(self, route, back=False, **fields):
        """Submit a form without waiting for the build that would put its button on the page."""
        self._act(lambda: self.page.evaluate(SEND, [f"/console/{route}", {"csrf": self.csrf, **fields}]), back)

    def render_every_page(self):
        assert len(self.links) >= 13
        for link in self.links:
            assert self.page.goto(link).ok, link
            expect(self.page.locator(".menu [aria-current]")).to_have_js_property("href", link)

    def _act(self, action, back):
        page, before = self.page, self.page.url
        with page.expect_navigation() as navigation:
            action()
        assert navigation.value.ok, page.inner_text("main")
        if back:
            assert page.go_back().ok and page.url == before
        assert page.evaluate(BROKEN, self.links) == [], navigation.value.url


def test_every_page_loads_after_every_action_and_after_a_restart(browser, crawled, web):
    page, errors, root = browser.new_page(), [], crawled.folder.root
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", errors.append)
    lesson, topic = f"{web.seeds[0]}lessons/the-past-simple", "Learning English"
    # The practice web has no doubtful filter, so Accept is sent as the second half of a double click.
    configure(crawled, facets={"accept": [accepted := "example.org/author"]})

    with in_background(root, port=0) as url:
        me = Operator(page, url, crawled)
        me.open("documents")
        notes = {"name": "notes.txt", "mimeType": "text/plain", "buffer": prose(1).encode()}
        page.get_by_label("Files", exact=True).set_input_files(notes)
        me.press("Upload")
        expect(page.locator(".items li")).to_contain_text("Searchable", timeout=PATIENCE_MS)

        # While the rollback holds, the corrections cost no build each.
        me.open("data")
        me.press("Roll back to this")
        expect(page.get_by_text("Search is rolled back")).to_have_count(1)

        me.open("documents")
        me.press("Remove notes.txt")
        me.press("Undo", back=True)

        me.open("setup")
        me.press("Save", back=True)
        page.get_by_label("The page's address").fill(lesson)
        me.press(page.locator("[formaction*='setup/try']").inner_text())
        me.send("sites/accept", url=lesson)
        me.send("setup/undo", drop=lesson)

        me.open("appearance")
        me.send("appearance/preview", back=True, title="The grammar room")
        me.send("appearance", title="The grammar room")

        me.send("mark", page="topic", url=lesson, judgment="on-topic", topic=topic)
        me.send("topic/veto", veto="homework", topic=topic)

        me.open("filters")
        me.send("filters/merge", name="level", value="Beginner", **{"as:level": "Starter"})
        me.send("filters/rename", back=True, name="level", **{"name:level": "difficulty"})
        me.send("filters/accept", entry=accepted)
        me.send("filters/hide", name="medium")
        me.send("filters/undo", setting="hide", entry="medium")

        me.open("results?q=past")
        me.press("Pin", back=True)
        me.send("results/weigh", prefix=lesson, how="raised")

        me.send("searches/switch", log="off")
        me.send("coverage", against=str(root), sampler="random-query")
        me.send("publish-anyway", problem="One that an old tab still shows.")
        for route in ("publish", "start", "pause"):
            me.send(route)
        me.press("End the rollback")

        assert me.posted == post_routes()
        me.render_every_page()
        page.goto("about:blank")

    with in_background(root, port=0) as url:
        Operator(page, url, crawled).render_every_page()
    page.close()
    assert errors == []
