from gleanery.project.edge import open_edge
from gleanery.queries import Query
from tests.loopback import prose
from tests.projects import add_documents
from tests.services import Seaweed


def test_an_edge_follows_the_snapshots_in_shared_storage(processes, new_project, tmp_path):
    storage = Seaweed(processes).settings
    project = new_project(storage=storage)
    with open_edge(tmp_path / "edge", origin=storage["url"], endpoint=storage["endpoint"]) as edge:
        for number in (1, 2):
            add_documents(project, [{"url": f"https://example.org/{number}", "title": "Verbs", "text": prose(number)}])
            assert project.build() == edge.update()
            assert edge.searcher.search(Query("verbs")) == project.search("verbs")
            assert edge.searcher.search(Query("verbs")).total == number
