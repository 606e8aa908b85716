from tests.loopback import html
from tests.projects import gleanery


def test_a_crawl_names_a_missing_seed_beside_a_good_one(site, new_project):
    site.pages["/good"] = html("Good")
    done = gleanery("crawl", new_project(f"{site.url}/good", f"{site.url}/gone").folder.root)

    [trouble] = [line for line in done.stderr.splitlines() if "in trouble" in line]
    assert (done.returncode, f"{site.url}/gone" in trouble, "HTTP 404" in trouble) == (0, True, True)
