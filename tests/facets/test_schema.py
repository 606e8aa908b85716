import pytest
from msgspec.structs import replace

from gleanery import urls
from gleanery.errors import UsageError
from gleanery.facets.corrections import accepted, hidden, merged, renamed
from gleanery.facets.findings import Label, Proposal, SiteFacets
from gleanery.facets.options import FacetOptions
from gleanery.facets.schema import FacetSchema, numbers, tally
from gleanery.records import Entry


def entry(url, facets=None, lang="en"):
    return Entry(url, "A page", lang, "2020-05-01", "html", facets or {}, 0, 0, 0, topics=("art",))


def filed(entries, sites=None, options=FacetOptions()):  # noqa: B008
    """The entries with their filters, and the report."""
    hosts = [urls.host(each.url) for each in entries]
    sites = dict.fromkeys(hosts, SiteFacets()) | (sites or {})
    tallies = {host: tally([e for e in entries if urls.host(e.url) == host], site) for host, site in sites.items()}
    schema = FacetSchema(tallies, options)
    return [schema.apply(each, sites[host]) for each, host in zip(entries, hosts, strict=True)], schema.report()


def listing(url, *pairs):
    return SiteFacets({url: tuple(Label(*pair, "http://list.test/") for pair in pairs)})


def across_sites(*pairs, **options):
    """Each (name, value) is mined on a site of its own."""
    sites = {f"s{n}.test": listing(f"http://s{n}.test/", pair) for n, pair in enumerate(pairs)}
    entries, _ = filed([entry(f"http://{host}/") for host in sites], sites, FacetOptions(**options))
    return [each.facets for each in entries]


@pytest.mark.parametrize(
    ("usual", "other"),
    [("Beginner", "beginners"), ("Ice cream", "ICE-CREAM"), ("berries", "Berry"), ("Dish", "dishes"), ("A1", "a 1")],
)
def test_the_commonest_spelling_stands_for_those_that_differ_in_case_plural_or_spacing(usual, other):
    found = across_sites(("Skill levels", other), ("skill level", usual), ("skill level", usual))
    assert found == [{"skill level": (usual,)}] * 3


@pytest.mark.parametrize(
    "pair", ["C C++", "1-2 12", "v1.0.5 v1.5.0", "new news", "plan planes", "iOS IO", "-5 5", "1.5 15"]
)
def test_other_differences_are_kept(pair):
    one, other = pair.split()
    assert across_sites(("tag", one), ("tag", other)) == [{"tag": (one,)}, {"tag": (other,)}]


def test_values_that_one_site_lists_apart_stay_apart_and_so_do_sites():
    site = listing("http://a-b.test/", ("tag", "glass"), ("tag", "glasses"), ("tag", "Glass"))
    [one, other], _ = filed([entry("http://a-b.test/"), entry("http://ab.test/")], {"a-b.test": site})
    assert [value.lower() for value in one.facets["tag"]] == ["glass", "glasses"]
    assert (one.derived["site"], other.derived["site"]) == (("a-b.test",), ("ab.test",))


def test_imported_facets_keep_their_spelling_and_join_mined_ones():
    record = entry("http://a.test/", {"Disc Sizes": ('12" disc', "a, b", "x:y")})
    [found], _ = filed([record], {"a.test": listing(record.url, ("disc size", "X:Y"))})
    assert list(found.facets) == ["Disc Sizes"]
    assert [value.lower() for value in found.facets["Disc Sizes"]] == ['12" disc', "a, b", "x:y"]


def test_a_records_field_replaces_the_built_in_filter_of_its_name_but_its_plural_does_not():
    [one, other], _ = filed(
        [entry("http://a.test/1", {"Year": ("1802",)}), entry("http://a.test/2", {"years": ("3",)})]
    )
    assert (one.facets, "year" in one.derived) == ({"year": ("1802",)}, False)
    assert (other.facets, other.derived["year"]) == ({"years": ("3",)}, ("2020",))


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
    assert found == [{"Level": ("Beginner",)}, {"Level": ("Beginner",)}, {}, {}]


def test_built_in_filters_take_corrections_too():
    options = FacetOptions({"topics": "Subject"}, {"site": {"a.test": "Tate"}}, ("year", "filetype:html"))
    [found], report = filed([entry("http://a.test/")], options=options)
    assert found.derived == {"site": ("Tate",), "lang": ("en",), "Subject": ("art",)}
    assert report.ignored == ()


def test_languages_keep_their_names_when_their_filter_is_renamed():
    [found], _ = filed([entry("http://a.test/")], options=FacetOptions({"lang": "Written in"}))
    assert found.derived["Written in"] == ("English",)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (FacetOptions(rename={"levl": "grade"}), "'levl'"),
        (FacetOptions(rename={"level": "Year"}), "built-in filter 'Year'"),
        (FacetOptions(merge={"levl": {"A1": "A2"}}), "'levl'"),
        (FacetOptions(merge={"level": {"Z9": "A1"}}), "'Z9'"),
        (FacetOptions(hide=("levl",)), "'levl'"),
        (FacetOptions(hide=("site:b.test",)), "'b.test'"),
        (FacetOptions(accept=("a.test/level",)), "'a.test/level'"),
    ],
)
def test_a_setting_without_effect_is_reported(options, named):
    record = entry("http://a.test/", {"level": ("A1",)})
    entries, report = filed([record], options=options)
    assert entries == filed([record])[0]
    [message] = report.ignored
    assert named in message


def test_corrections_build_on_one_another_and_each_is_undone_alone():
    record = entry("http://a.test/", {"level": ("A1",), "century": ("19th", "XIX")})
    found = filed([record])[1].found

    def shown(options):
        [own], report = filed([record], options=options)
        assert report.ignored == ()
        return own.facets

    options = renamed(renamed(FacetOptions(), found, "level", "Difficulty"), found, "century", "level")
    options = merged(options, found, "level", "XIX", "19th")
    assert shown(options) == {"Difficulty": ("A1",), "level": ("19th",)}
    assert shown(hidden(options, found, "level")) == {"Difficulty": ("A1",)}
    assert shown(replace(options, rename={"level": "Difficulty"})) == {"Difficulty": ("A1",), "century": ("19th",)}
    options = renamed(options, found, "level", "Difficulty")
    assert shown(options) == {"Difficulty": ("A1", "19th")}
    assert renamed(options, found, "Difficulty", "level").rename == {"century": "level"}


@pytest.mark.parametrize(("name", "new_name"), [("level", "Topic"), ("level", "a:b"), ("level", " "), ("levl", "x")])
def test_a_renaming_that_cannot_work_is_refused(name, new_name):
    with pytest.raises(UsageError):
        renamed(FacetOptions(), ("level", "topic"), name, new_name)


def test_a_doubtful_filter_is_listed_and_is_shown_only_once_accepted():
    entries = [entry("http://a.test/1"), entry("http://a.test/2")]
    labels = {each.url: (Label("series", each.url[-1], "http://a.test/"),) for each in entries}
    sites = {"a.test": SiteFacets(doubtful=(Proposal("series", "Little says so.", labels),))}
    [first, _], report = filed(entries, sites)
    assert (first.facets, [each.values for each in report.doubtful]) == ({}, [{"1": 1, "2": 1}])
    [first, _], report = filed(entries, sites, accepted(FacetOptions(), report, "A.test/Series"))
    assert (first.facets, report.doubtful) == ({"series": ("1",)}, ())


def test_a_sites_language_filter_comes_to_cover_every_page():
    entries = [entry("http://a.test/"), entry("http://b.test/", lang="de"), entry("http://c.test/", lang="fr")]
    found, _ = filed(entries, {"a.test": listing("http://a.test/", ("language", "Deutsch"))})
    assert [(each.derived | each.facets)["language"] for each in found] == [("Deutsch",), ("Deutsch",), ("French",)]
    assert "language" not in filed(entries)[0][0].derived


def test_quantities_stay_numbers_beside_a_filter_of_price_bands():
    shop = SiteFacets(quantities={"http://a.test/": {"price": ("12.5",), "currency": ("EUR",)}})
    [alone], _ = filed([entry("http://a.test/")], {"a.test": shop})
    assert numbers(alone) == {"price": 12.5}
    [beside, _], _ = filed([entry(alone.url), entry("http://b.test/", {"Price": ("Under $10",)})], {"a.test": shop})
    assert numbers(beside) == {"exact price": 12.5}
