import pytest

from gleanery.errors import OriginError
from gleanery.web.app import create_app
from tests.loopback import html
from tests.projects import configure, harvest


def statuses(origin, token=""):
    snapshot, headers = origin.project.snapshot(), {"Authorization": f"Bearer {token}"} if token else {}
    replies = [
        origin.get("/snapshots/manifest.json", headers=headers),
        origin.get(f"/snapshots/files/{snapshot.manifest.files['catalog/overview'].sha256}", headers=headers),
        origin.client.post(f"/snapshots/calls/{snapshot.id}/suggest", content=b"\x91\xa1g", headers=headers),
        origin.client.post("/snapshots/echo/1", headers=headers),
    ]
    return {reply.status_code for reply in replies}


def as_if_public(project, _):
    return create_app(project.searcher, loopback_host=None)


def make_private(project, site):
    site.pages["/"] = html("For members")
    configure(project, seeds=[site.url], network={"headers": {site.url: {"Cookie": "member=1"}}})
    harvest(project)


@pytest.mark.parametrize(
    ("is_public", "settings", "wants_token"),
    [
        (False, {}, False),
        (False, {"replica_token": True}, True),
        (False, {"allowed_hosts": ["search.example.org"]}, True),
        (True, {}, True),
        (True, {"replica_token": False}, False),
    ],
)
def test_who_may_copy_a_snapshot(origin, new_origin, is_public, settings, wants_token):
    configure(origin.project, serve=settings)
    origin = new_origin(origin.project, as_if_public) if is_public else origin
    assert statuses(origin) == statuses(origin, origin.project.token("search")) == {401 if wants_token else 200}
    assert statuses(origin, origin.project.token("snapshots")) == {200}


def test_an_edge_with_the_token_is_not_held_to_one_visitors_rate(origin, new_edge):
    configure(origin.project, serve={"rate_limit": 1})
    new_edge(origin.url, token=origin.project.token("snapshots")).update()
    assert origin.get("/api/search").status_code == 429


@pytest.mark.parametrize("cache", [0, 10])
def test_a_private_snapshot_stays_private(origin, site, new_edge, cache):
    make_private(origin.project, site)
    assert statuses(origin) == {401}
    with pytest.raises(OriginError, match="gleanery token"):
        new_edge(origin.url, "stranger", cache=cache).update()

    token = origin.project.token("snapshots")
    edge = new_edge(origin.url, cache=cache, token=token)
    edge.update()
    assert edge.search(token=edge.project.searcher.token())["hits"]
    for target in ("/", "/api/search?q=verbs", "/api/edge", "/snapshots/manifest.json"):
        assert edge.get(target).status_code == 401
    assert token not in edge.project.folder.settings.read_text()


def test_an_edge_with_no_copy_does_not_leak_a_snapshot_that_has_just_turned_private(origin, site, new_edge):
    edge = new_edge(origin.url, cache=10, token=origin.project.token("snapshots"))
    edge.update()
    make_private(origin.project, site)
    assert edge.get("/api/search?q=verbs").status_code == 401
