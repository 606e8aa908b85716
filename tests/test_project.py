import pytest

from gleanery import GleaneryError
from tests.projects import make_project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = make_project(tmp_path_factory.mktemp("project"))
    project.add(
        {"url": f"https://example.org/{level}", "title": "A lesson", "level": level, "minutes": minutes}
        for level, minutes in [("Beginner", 30), ("Middle", 10), ("Advanced", 20)]
    )
    project.build()
    return project


@pytest.mark.parametrize(
    ("filters", "levels"),
    [
        ({"level": "Beginner"}, ["Beginner"]),
        ({"level": ["Beginner", "Advanced"]}, ["Advanced", "Beginner"]),
        ([("level", "Middle")], ["Middle"]),
        ({"minutes": 20}, ["Advanced"]),
        ({"minutes": "..20", "-level": "Middle"}, ["Advanced"]),
    ],
)
def test_filters_may_be_a_mapping_or_pairs(project, filters, levels):
    hits = project.search("lesson", filters=filters, sort="minutes").hits
    assert [hit.url.removeprefix("https://example.org/") for hit in hits] == levels


@pytest.mark.parametrize("filters", ["level:Beginner", ["level:Beginner"], ("level", "Beginner")])
def test_filters_in_another_shape_get_a_message(project, filters):
    with pytest.raises(GleaneryError, match="Give filters by name"):
        project.search("lesson", filters=filters)
