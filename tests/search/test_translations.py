from gleanery import Project

LANGUAGES = ("en", "de")


def found(tmp_path, versions):
    """Two pages in two languages, each of which names `versions(language, name)` as its translations."""
    for language in LANGUAGES:
        (folder := tmp_path / "site" / language).mkdir(parents=True)
        for name in ("rye", "spelt"):
            named = "".join(f"<link rel=alternate hreflang={tag} href={versions(tag, name)}>" for tag in LANGUAGES)
            (folder / f"{name}.html").write_text(f"<html lang={language}>{named}<p>Sourdough {name} {language}.")
    project = Project.init(tmp_path / "engine")
    project.add(tmp_path / "site", base_url="https://example.org/")
    project.build()
    return len(project.search("sourdough").hits)


def test_one_of_a_pages_translations_is_shown(tmp_path):
    assert found(tmp_path, lambda language, name: f"/{language}/{name}.html") == 2


def test_pages_that_all_name_the_home_pages_are_no_translations_of_one_another(tmp_path):
    assert found(tmp_path, lambda language, _: f"/{language}/") == 4
