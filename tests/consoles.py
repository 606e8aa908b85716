"""Use a console over HTTP as a browser would, with no browser."""

import html
import re
import time

from gleanery.web.console import setup_form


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
        """Post, and wait until the keeper has nothing left to do."""
        reply = self.post(path, **fields)
        assert reply.status_code == 303, words(reply.text)
        return self.settled()

    def settled(self):
        """Gives the words of the state that it settles in."""
        return wait_for(lambda: re.search("Paused|Up to date|Needs attention", self.page("standing")))[0]

    def setup_fields(self):
        version = re.search(r'name="version" value="(\w+)"', self.page("setup"))[1]
        return setup_form.fields(self.project.settings) | {"version": version}

    def set_up(self, changes, files=None, path="setup"):
        return self.post(path, files, **self.setup_fields() | changes)


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def errors(reply):
    """The message beside each field."""
    found = re.findall(r'<p class="error" id="([^"]+)-error">(.*?)</p>', reply.text, re.DOTALL)
    return {name: html.unescape(message) for name, message in found}


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result
