import json

from tests.loopback import Reply, html, prose
from tests.projects import harvest


def test_scripts_run_only_where_needed_and_behind_the_guard(site, new_site, new_project):
    private = new_site({"*": "secret"})
    script = f"""
        fetch("{private.url}/fetched").catch(() => {{}});
        fetch("/forbidden").catch(() => {{}});
        new WebSocket("ws://{private.host}/socket");
        new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://{private.host}/worker")'])));
        navigator.sendBeacon("{private.url}/beacon");
        fetch("/data").then(reply => reply.json()).then(data => {{
            document.querySelector("#app").innerHTML = `<p>${{data.text}}</p><a href="/found">more</a>`;
        }});
    """
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /forbidden",
        "/": html("Home", "/app", head='<script src="/unneeded.js"></script>'),
        "/app": f'<link rel=preconnect href="{private.url}"><div id=app></div><script src="/app.js"></script>',
        "/app.js": Reply(script, type="text/javascript"),
        "/data": Reply(json.dumps({"text": "An aardvark. " + prose("data")}), type="application/json"),
        "/found": html("Found"),
    }
    project = new_project(site.url)

    assert harvest(project) == {"/", "/app", "/found"}
    assert [hit.url for hit in project.search("aardvark").hits] == [site.url + "/app"]
    assert private.connections == 0
    assert not {"/unneeded.js", "/forbidden"} & set(site.asked)


def test_a_site_is_asked_once_for_a_script_and_each_time_for_data(site, new_project):
    script = "fetch('/data').then(r => r.text()).then(text => { document.body.innerText = location.pathname + text })"
    apps = {f"/app{number}": '<div></div><script src="/app.js"></script>' for number in range(6)}
    site.pages = apps | {"/": html("Home", *apps), "/app.js": Reply(script, type="text/javascript")}
    site.pages["/data"] = lambda _: Reply(prose(len(site.asked)), type="text/plain")
    project = new_project(site.url)
    project.crawl()
    assert (site.asked.count("/app.js"), site.asked.count("/data")) == (1, 6)


def test_cloaking_is_found_only_when_asked_for_and_can_be_overruled(site, new_project):
    def two_faced(request):
        return html("Offer", text=prose("gleanery" in request.headers["User-Agent"]))

    site.pages = {"/": html("Home", "/offer"), "/offer": two_faced}
    new_project(site.url).crawl()
    assert site.asked == ["/", "/offer"]

    project = new_project(site.url, crawl={"check_cloaking": True})
    assert harvest(project) == {"/"}
    assert project.why(site.url + "/offer").detail.startswith("cloaking")
    project.corrections.mark(site.url + "/offer", "not-spam")
    assert project.build().pages == 2


def test_a_browser_that_does_not_start_costs_only_the_scripts(site, new_project, monkeypatch, caplog):
    monkeypatch.setattr("gleanery.fetch.render.shutil.which", lambda name: "/bin/false")
    shell = "<div id=app></div><script src=/app.js></script>"
    site.pages = {"/": html("Home", "/one", "/two", "/plain"), "/one": shell, "/two": shell, "/plain": html("Plain")}
    assert new_project(site.url).crawl().fetched == 4
    assert caplog.text.count("Chromium did not start") == 1
