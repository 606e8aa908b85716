"""What an owner adds: a look, and documents."""

import re

from tests.consoles import errors, words
from tests.loopback import prose

SVG = b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
LOOK = {
    "title": "Owl search",
    "accent": "#8a1538",
    "introduction": "**Welcome** <script>x</script> [a](javascript:x) [b](www.example.org)",
    "footer": "Kept by the club",
    "style": "h1 { color: red }",
    "site:example.org": "The school",
    "origins": "example.com/page",
}


def test_a_look_is_previewed_saved_as_data_and_undone(copy, console):
    mine, before = console(copy), copy.settings.serve
    client, logo = mine.client, {"logo-file": ("../owl.svg", SVG)}

    preview = mine.post("appearance/preview", logo, **LOOK).text
    assert "Owl search" in preview and 'src="data:image/svg+xml' in preview and copy.settings.serve == before

    receipt = mine.follow(mine.post("appearance", logo, **LOOK))
    page, picture, style = client.get("/").text, client.get("/brand/logo"), client.get("/brand/style.css")

    assert all(part in page for part in ("<strong>Welcome</strong> &lt;script", "Kept by the club", "The school"))
    assert (
        'href="https://www.example.org"' in page
        and 'href="javascript' not in page
        and "Welcome" not in client.get("/?q=zebra").text
    )
    assert picture.content == SVG and picture.headers["content-security-policy"].startswith("sandbox;")
    assert "--accent: #8a1538" in style.text and style.text.endswith(LOOK["style"])
    assert copy.settings.serve.cors_origins == ("https://example.com",)

    mine.press(receipt, "Undo")

    assert copy.settings.serve == before


def test_a_second_tab_or_a_double_click_loses_nothing(copy, console):
    mine = console(copy)
    shown = dict(re.findall(r'name="(title|accent)"[^>]* value="(.*?)"', page := mine.page("appearance")))
    tab = shown | {"introduction": "", "footer": "", "opened": re.findall(r'name="opened" value="(\w+)"', page)}
    receipt = [mine.follow(mine.post("appearance", **tab | {"introduction": "Hello"})) for _ in range(2)][-1]
    mine.post("appearance", **tab | {"footer": "Goodbye"})

    assert (copy.settings.serve.introduction, copy.settings.serve.footer) == ("Hello", "Goodbye")

    mine.press(receipt, "Undo")

    assert (copy.settings.serve.introduction, copy.settings.serve.footer) == ("", "Goodbye")


def test_a_wrong_look_saves_nothing_and_names_no_file_on_the_server(copy, console):
    mine, before = console(copy), copy.settings.serve
    wrong = {"title": "", "accent": "red", "origins": "two words"}

    found = errors(mine.post("appearance", {"logo-file": ("logo.png", b"<html>")}, **LOOK | wrong))
    assert (found.keys(), copy.settings.serve) == ({*wrong, "logo-file"}, before)

    mine.follow(mine.post("appearance", logo="state/console.token", **LOOK))
    assert copy.settings.serve.logo == ""


def test_each_upload_has_a_fate_and_can_be_taken_away(new_project, console):
    mine = console(project := new_project(network={"max_page_mib": 0.01}))
    files = {
        "minutes/#5 100%.md": f"# May\n\nThe aardvark fund. {prose(1)}",
        "minutes/.DS_Store": "x",
        "tool.exe": "x",
        "big.txt": "word " * 5000,
        "broken.pdf": "%PDF-1.4 and no more",
        "books.csv": "url,title,price\nhttps://example.org/1,Owls,3\nhttps://example.org/2,Wrens,4",
    }
    told = words(mine.follow(mine.post("documents", [("files", named) for named in files.items()])))
    assert ".DS_Store was left out" in told and "tool.exe was not taken" in told
    assert re.search(r"big\.txt was not taken\. [^.]*0\.01 MiB", told)
    assert mine.settled() == "Paused"
    page = mine.page("documents")

    assert "100%.md Searchable" in words(page) and "books.csv 2 added" in words(page)
    assert "broken.pdf Not " in words(page)
    assert "It is searchable" in mine.page("results", why="uploads/minutes/#5 100%.md")
    [hit] = mine.client.get("/api/search?q=aardvark").json()["hits"]
    assert "It is searchable" in mine.page("results", why=hit["link"])
    assert "Not searchable: not taken" in mine.page("results", why="uploads/big.txt")
    assert mine.client.get(hit["link"]).text == files["minutes/#5 100%.md"]

    mine.press(page, "Remove", beside=">minutes/#5 100%.md<")

    assert (mine.settled(), project.search("aardvark").total) == ("Paused", 0)
