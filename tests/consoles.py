"""Use a console over HTTP as a browser would, with no browser."""

import html
import re

from gleanery.web.console import setup_form
from tests.services import wait_for


class Console:
    def __init__(self, client, project):
        self.client, self.project = client, project
        assert client.get("/console/", params={"token": project.token("console")}).status_code == 303
        self.csrf = re.search(r'name="csrf" value="(\w+)"', self.page("setup"))[1]

    def page(self, path, **query):
        reply = self.client.get(f"/console/{path}", params=query)
        assert reply.status_code == 200, words(reply.text)
        return reply.text

    def post(self, path, files=None, **fields):
        return self.client.post(f"/console/{path}", data={"csrf": self.csrf, **fields}, files=files)

    def do(self, path, **fields):
        """Post, and wait until the daemon has nothing left to do."""
        reply = self.post(path, **fields)
        assert reply.status_code == 303, words(reply.text)
        return self.settled()

    def visit_every_page(self):
        for path in re.findall(r'<a href="/console/(\w*)"', self.page("setup").partition("</nav>")[0]):
            self.page(path)

    def settled(self):
        """Gives the words of the state that it settles in."""
        return wait_for(lambda: re.search("Paused|Up to date|Needs attention|Rolled back", self.page("state")))[0]

    def setup_fields(self):
        version = re.search(r'name="version" value="(\w+)"', self.page("setup"))[1]
        return setup_form.fields(self.project.settings) | {"version": version}

    def set_up(self, changes, files=None, path="setup"):
        """A topic's field may be named by the topic's place, as in terms-0."""
        keys = [*map(setup_form.topic_key, self.project.settings.topics), setup_form.NEW_TOPIC]

        def named(fields):
            return {re.sub(r"(?<=-)\d$", lambda place: keys[int(place[0])], name): fields[name] for name in fields}

        return self.post(path, files and named(files), **self.setup_fields() | named(changes))

    def follow(self, reply):
        """Gives the page that a change leads to."""
        assert reply.status_code == 303, words(reply.text)
        return self.client.get(reply.headers["location"]).text

    def press(self, page, label, beside=""):
        """Send the first form with this button, from the part of a page that follows the words `beside`."""
        forms = re.findall(r'(?s)<form method="post" action="([^"]*)"(.*?)</form>', page[page.index(beside) :])
        for action, form in forms:
            if button := re.search(rf"<button([^>]*)>{re.escape(label)}<", form):
                sent = re.findall(r'(?s)name="([^"]*)" value="([^"]*)"', form.partition("<button")[0] + button[1])
                return self.client.post(action, data={name: html.unescape(value) for name, value in sent})
        raise AssertionError(f"There is no button {label!r} in: {words(page)}")


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def errors(reply):
    """The message beside each field."""
    found = re.findall(r'<p class="error" id="([^"]+)-error">(.*?)</p>', reply.text, re.DOTALL)
    return {re.sub(r"-[0-9a-f]{8}$", "", name): html.unescape(message) for name, message in found}
