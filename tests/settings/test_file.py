import pytest

from gleanery import Project
from gleanery.errors import UsageError
from gleanery.settings import file


def load(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "gleanery.toml").write_bytes(text.encode(encoding))
    return file.load(path)


@pytest.mark.parametrize("topic", ["café", "Größe der Vögel", "中国历史", "птицы", "l’été à Paris"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_read_alike_however_they_were_saved(tmp_path, topic, encoding):
    assert load(tmp_path, f'[[topics]]\r\ndescription = "{topic}"\r\n', encoding).topics[0].description == topic


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[crawl]\ndelay = -1", r"`crawl\.delay` is wrong"),
        ("[crawl]\nmax-pages = 5", r"Did you mean `crawl\.max_pages`"),
        ("delay = 2", r"Did you mean `crawl\.delay`"),
        ("\nseeds = [“a”]", "line 2.*plain quotes"),
        ("format = 2", "later release"),
        ("seeds = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        load(tmp_path, text)


def test_init_again_adds_seeds_and_keeps_what_the_operator_wrote(tmp_path):
    project = Project.init(tmp_path, topics=["birds"], seeds=["example.org"])
    path = project.folder.settings
    path.write_text(path.read_text() + 'veto = ["egg"]  # too common\n')
    path.chmod(0o600)

    Project.init(tmp_path, topics=["birds", "bees"], seeds=["example.org", "example.net"], scope="site")

    assert project.settings.seeds == ("https://example.org/", "https://example.net/")
    assert [(topic.description, topic.veto) for topic in project.settings.topics] == [("birds", ("egg",)), ("bees", ())]
    assert "# too common" in path.read_text()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_replaced_topic_is_backed_up(tmp_path):
    Project.init(tmp_path, topics=["birds"])
    assert [topic.description for topic in Project.init(tmp_path, topics=["bees"]).settings.topics] == ["bees"]
    [backup] = (tmp_path / "inputs").iterdir()
    assert "birds" in backup.read_text()


def test_a_project_keeps_its_own_copy_of_an_ontology(tmp_path):
    (terms := tmp_path / "terms.csv").write_text("term,weight\nowl,1\n")
    project = Project.init(tmp_path / "project", ontologies=[terms])
    terms.unlink()
    project.corrections.veto(["egg"])
    assert project.settings.topics[0].ontology == ("inputs/terms.csv",)


def test_judgments_replace_and_withdraw_one_another(tmp_path):
    project = Project.init(tmp_path, topics=["birds"])
    for judgment in ("on-topic", "off-topic", "spam", "not-spam"):
        project.corrections.mark("example.org/a", judgment)
    assert [mark.on_topic for mark in project.settings.marks] == [False]
    assert (project.settings.build.spam, project.settings.build.not_spam) == ((), ("https://example.org/a",))
    project.corrections.mark("https://example.org/a#top", "none")
    assert (project.settings.marks, project.settings.build.not_spam) == ((), ())


def test_a_running_project_keeps_its_last_good_settings(tmp_path):
    project = Project.init(tmp_path, seeds=["example.org"])
    project.folder.settings.write_text("seeds = [")
    assert project.settings.seeds == ("https://example.org/",)
