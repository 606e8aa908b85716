import pytest

from gleanery.errors import UsageError
from gleanery.topic.definition import load_topics
from gleanery.topic.ontology import read_ontology, read_terms
from gleanery.topic.options import Term, TopicOptions

TERMS = (Term("café", 1, ("coffee shop", "bistro")), Term("tea", 0.5))
SKOS = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n@prefix : <http://a.example/> .\n"
RDF = """<?xml version="1.0" encoding="UTF-8"?>{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
{body}
</rdf:RDF>"""


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_terms(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("term,weight,synonyms\ncafé,1,coffee shop|bistro\ntea,0.5,\n", "utf-8"),
        ("café,1,coffee shop,bistro\ntea,.5", "utf-8"),
        ('Term;Weight;Synonyms\r\ncafé;1;"coffee shop; bistro"\r\n;;\r\ntea;0,5;\r\n', "utf-8-sig"),
        ("Synonyms\tNotes\tKeyword\tWeight\ncoffee shop, bistro\tcheck\tcafé\t100%\n\t\ttea\t50 %\n", "utf-16"),
        ("My drinks,,,\n\nTerm,Weight,Synonym 1,Synonym 2\ncafé,,coffee shop,bistro\ntea,0.5,,\n", "utf-8"),
    ],
)
def test_spreadsheets_as_people_save_them(read, text, encoding):
    assert read("terms.csv", text, encoding) == TERMS


def test_a_bare_list(read):
    assert read("terms.txt", "# drinks\ngreen tea\n\ncoffee\n") == (Term("green tea"), Term("coffee"))


def test_skos_gives_labels_and_relations(read):
    text = f"""{SKOS}:scheme a skos:ConceptScheme; skos:prefLabel "Drinks" .
    :a a skos:Concept; skos:prefLabel "Tee"@de, "tea"@en; skos:altLabel "cha" .
    :b a skos:Concept; skos:prefLabel "green tea"; skos:broader :a ."""
    assert read("a.ttl", text) == (Term("tea", 1, ("Tee", "cha"), ("green tea",)), Term("green tea", 1, (), ("tea",)))


def test_owl_classes_go_by_label_or_name(read):
    body = """<owl:Class rdf:about="http://a.example/#C1"><rdfs:label>café</rdfs:label></owl:Class>
    <owl:Class rdf:about="http://a.example/#GreenTea"/>"""
    assert read("a.owl", RDF.format(doctype="", body=body)) == (Term("café"), Term("Green Tea"))


def test_nothing_outside_the_file_is_read(read, site, tmp_path):
    (other := tmp_path / "other.txt").write_text("outside")
    doctype = f'<!DOCTYPE r [<!ENTITY web SYSTEM "{site.url}/a"><!ENTITY file SYSTEM "{other.as_uri()}">]>'
    body = f"""<owl:Ontology rdf:about="http://a.example/"><owl:imports rdf:resource="{site.url}/b"/></owl:Ontology>
    <owl:Class rdf:about="http://a.example/#C"><rdfs:label>tea&web;&file;</rdfs:label></owl:Class>"""
    assert read("a.owl", RDF.format(doctype=doctype, body=body)) == (Term("tea"),)
    assert not site.asked


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "tea,7\n", "a.csv, line 1: '7' is not a weight"),
        ("a.csv", "term,weight\n,0.5\n", "a.csv, line 2: the term is missing"),
        ("a.csv", "term,weight\n", "a.csv holds no terms"),
        ("a.ttl", f'{SKOS}:a skos:prefLabel "tea" .\n:b nope:label "x" .', "a.ttl, line 4: not valid Turtle"),
        ("a.ttl", f'{SKOS}:a skos:prefLabel "te', "a.ttl, line 3"),
        ("a.ttl", SKOS, "a.ttl holds no terms"),
        ("a.rdf", RDF.format(doctype="", body="<owl:Class>"), "a.rdf, line 5: not valid RDF/XML"),
        ("a.rdf", RDF.format(doctype="", body="<rdf:li/>"), "a.rdf, line 4: not valid RDF/XML"),
        ("a.numbers", "PK", "Save it as CSV"),
    ],
)
def test_a_fault_is_named_with_its_place(read, name, text, message):
    with pytest.raises(UsageError, match=message):
        read(name, text)


def test_wrong_rows_are_reported_and_the_rest_are_used(read, tmp_path, caplog):
    assert read("a.csv", "term,weight\ntea,0.5\ncoffee,high\n,1\n") == (Term("tea", 0.5),)
    assert "line 3: 'high' is not a weight" in caplog.text
    assert [row[:2] for row in read_ontology(tmp_path / "a.csv")[1]] == [(3, "coffee, high"), (4, ", 1")]


def test_bundled_ontologies_go_by_name(tmp_path):
    english, art = load_topics([TopicOptions(ontology=(name,)) for name in ("english-education", "art")], tmp_path)
    assert (english.name, art.name) == ("english-education", "art")
    assert Term("grammar", 0.7, ("syntax",)) in english.terms
    assert Term("sculpture") in art.terms


def test_names_come_from_descriptions_and_differ(tmp_path):
    tables = [TopicOptions(description=text) for text in ("art: painting", "art: sculpture", "long " * 30)]
    names = [topic.name for topic in load_topics([*tables, TopicOptions(examples=("a.example",))], tmp_path)]
    assert names == ["art", "art: sculpture", " ".join(["long"] * 8), "topic 4"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TopicOptions(description=" ? "), r"Topic 2 in .*gleanery.toml is empty"),
        (TopicOptions(exclude=("spam",)), "is empty"),
        (TopicOptions(examples=("not a url",)), "'not a url', which is not a web address"),
        (TopicOptions(name="tea", description="green tea"), "as an earlier one is"),
        (TopicOptions(ontology=("missing.csv",)), "missing.csv"),
    ],
)
def test_a_topic_that_cannot_work_is_refused(tmp_path, table, message):
    with pytest.raises(UsageError, match=message):
        load_topics([TopicOptions(description="tea"), table], tmp_path)
