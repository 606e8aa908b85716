import pytest

from tests.loopback import prose
from tests.projects import make_project, paths

ESSAYS = "A good essay takes time. Many students order an essay, and an essay writing service delivers it overnight."
SLOTS = "An online casino offers slots. Each casino has a jackpot, and roulette is the oldest casino game."
SHOP_MENU = ["Boots", "Tents", "Maps", "Contact"]


def post(title, text, link="", menu=SHOP_MENU, rel=""):
    items = "".join(f'<a href="/{number}">{item}</a> ' for number, item in enumerate(menu))
    sentence = f'See <a href="https://{link}/" rel="{rel}">this page</a> for more on all of that.' if link else ""
    return (
        f"<html lang=en><title>{title}</title><nav>{items}</nav>"
        f"<main><h1>{title}</h1><p>{text} {sentence} {prose(title + link)}</p></main>"
    )


def essays(**options):
    return {
        f"essay{number}": post("How to order an essay", ESSAYS, f"{seller}.example", **options)
        for number, seller in enumerate(["quick-essay", "essayworks", "write-my-paper"])
    }


@pytest.fixture
def publish(tmp_path):
    def publish(pages, topic=""):
        (tmp_path / "site").mkdir()
        for name, page in ({"boots": post("Walking boots", "Leather lasts.", "tanners.example")} | pages).items():
            (tmp_path / "site" / f"{name}.html").write_text(page)
        project = make_project(tmp_path / "engine", settings={"topics": [{"description": topic}]} if topic else {})
        project.add([tmp_path / "site"], "https://shop.example.org/")
        project.build()
        return project

    return publish


def test_a_run_of_planted_posts_is_removed_and_honest_pages_stay(publish):
    grafted = post("Pitching a tent in the wind", f"Peg the windward side first.</p><p>{SLOTS}", "best-slots.example")
    project = publish(essays() | {"unlinked": post("The finest casino", SLOTS), "tent": grafted})
    assert paths(project) == {"/boots.html", "/tent.html"}
    answer = project.why("https://shop.example.org/essay0.html")
    assert answer.reason == "spam"
    assert "about essay writing, which its site is not, and links to quick-essay.example" in answer.detail


def test_a_lone_post_is_only_suspected(publish):
    project = publish({"one": essays()["essay0"], "unlinked": post("The finest casino", SLOTS)})
    assert len(paths(project)) == 3
    assert [page.url for page in project.corrections.suspects()] == ["https://shop.example.org/one.html"]


@pytest.mark.parametrize(
    ("pages", "topic"),
    [
        (essays(menu=["Grammar", "Writing", "Contact"]), ""),
        (essays(rel="nofollow"), ""),
        (essays(), "essays and essay writing"),
    ],
    ids=["the site's own subject", "links that pass no rank", "the engine's own subject"],
)
def test_honest_pages_on_such_a_subject_are_not_even_suspected(publish, pages, topic):
    project = publish(pages, topic)
    assert paths(project) >= {f"/{name}.html" for name in pages}
    assert project.corrections.suspects() == []
