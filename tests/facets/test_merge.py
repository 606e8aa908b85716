import pytest

from gleanery.facets.findings import Label
from gleanery.facets.merge import merge
from gleanery.facets.options import FacetOptions


def across_sites(*pairs, **options):
    """Each (name, value) is mined on a site of its own."""
    mined = {f"http://s{n}.test/a": [Label(*pair, f"http://s{n}.test/list")] for n, pair in enumerate(pairs)}
    merged = merge({}, mined, FacetOptions(**options))
    return [merged.get(url) for url in mined]


@pytest.mark.parametrize(
    ("usual", "other"),
    [("Beginner", "beginners"), ("Ice cream", "ICE-CREAM"), ("berries", "Berry"), ("Dish", "dishes"), ("A1", "a 1")],
)
def test_the_commonest_spelling_stands_for_those_that_differ_in_case_plural_or_spacing(usual, other):
    found = across_sites(("Skill levels", other), ("skill level", usual), ("skill level", usual))
    assert found == [{"skill level": (usual,)}] * 3


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("C", "C++"),
        ("1-2", "12"),
        ("v1.0.5", "v1.5.0"),
        ("new", "news"),
        ("plan", "planes"),
        ("iOS", "IO"),
        ("-5", "5"),
    ],
)
def test_other_differences_are_kept(one, other):
    assert across_sites(("tag", one), ("tag", other)) == [{"tag": (one,)}, {"tag": (other,)}]


def test_values_that_one_site_lists_apart_stay_apart():
    labels = [Label("tag", value, f"http://a.test/{value}") for value in ("glass", "glasses", "Glass")]
    [facets] = merge({}, {"http://a.test/1": labels}, FacetOptions()).values()
    assert [value.lower() for value in facets["tag"]] == ["glass", "glasses"]


def test_imported_facets_keep_their_spelling_and_join_mined_ones():
    given = {"http://a.test/1": {"Disc Sizes": ('12" disc', "a, b", "x:y")}, "http://a.test/2": {}}
    mined = {"http://a.test/1": [Label("disc size", "X:Y", "http://a.test/list")]}
    [facets] = merge(given, mined, FacetOptions()).values()
    assert list(facets) == ["Disc Sizes"]
    assert [value.lower() for value in facets["Disc Sizes"]] == ['12" disc', "a, b", "x:y"]


def test_the_operator_renames_merges_and_hides_in_any_spelling():
    found = across_sites(
        ("difficulty", "Novice"),
        ("level", "beginner"),
        ("level", "Misc"),
        ("author", "Anon"),
        rename={"Difficulties": "Level"},
        merge={"level": {"novices": "Beginner"}},
        hide=("Authors", "difficulty: misc"),
    )
    assert found == [{"Level": ("Beginner",)}, {"Level": ("Beginner",)}, None, None]
