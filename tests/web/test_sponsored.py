import json

from tests.projects import configure, gleanery

OFFER = "https://shop.example/offer?utm_source=search"


def search(client, words="grammar", **more):
    return client.get("/api/search", params={"q": words, **more}).json()


def test_without_a_sponsor_nothing_is_shown_or_stored(copy, serve):
    client = serve(copy)
    assert search(client)["sponsored"] == []
    assert "Sponsored" not in client.get("/?q=grammar").text
    assert client.get("/click/1.1.a.b").status_code == 404
    assert copy.sponsors.report() == []
    assert not list(copy.folder.state.glob("sponsors*"))


def test_sponsors_show_at_once_and_change_nothing_else(copy, serve):
    client = serve(copy)
    before = search(client)
    copy.sponsors.add("grammar", "Low", before["hits"][-1]["url"], "0.10", 10)
    copy.sponsors.add("grammar", "High", OFFER, "0.50", 10)
    after = search(client)
    assert [link["title"] for link in after["sponsored"]] == ["High", "Low"]
    assert after | {"sponsored": []} == before
    assert search(client, "grammer")["sponsored"]
    assert not search(client, "gadget -grammar")["sponsored"]
    assert not search(client, offset=10)["sponsored"]


def test_a_click_goes_only_to_the_sponsor_and_leaves_no_address(copy, serve):
    configure(copy, serve={"trusted_proxies": ["127.0.0.1"]})
    client = serve(copy)
    copy.sponsors.add("grammar", "Offer", OFFER, "0.50", 10)
    links = [search(client)["sponsored"][0]["click_url"] for _ in range(4)]
    assert client.get(links[0], headers={"Sec-Purpose": "prefetch"}).status_code == 403
    assert client.get(links[0] + "x").status_code == 404
    for link, address in zip(links, ["192.0.2.77", "192.0.2.77", "2001:db8::1", "2001:db8::2"], strict=True):
        reply = client.get(link, params={"url": "https://elsewhere.example/"}, headers={"X-Forwarded-For": address})
        assert (reply.status_code, reply.headers["location"]) == (302, OFFER)
    [account] = copy.sponsors.report()
    assert (account.clicks, account.rejected) == (2, {"forged": 1, "same visitor": 2})
    stored = b"".join(path.read_bytes() for path in copy.folder.state.glob("sponsors*"))
    assert b"192.0.2" not in stored
    assert b"2001:db8" not in stored


def test_neither_a_link_checker_nor_a_visitor_who_claims_other_addresses_is_billed(copy, serve):
    configure(copy, serve={"allowed_hosts": ["search.example.org"]})
    client = serve(copy)
    copy.sponsors.add("grammar", "Offer", OFFER, "0.50", 10)
    client.head(search(client)["sponsored"][0]["click_url"])
    assert copy.sponsors.report()[0].clicks == 0
    for address in ("192.0.2.1", "192.0.2.2"):
        client.get(search(client)["sponsored"][0]["click_url"], headers={"X-Forwarded-For": address})
    assert copy.sponsors.report()[0].clicks == 1


def test_the_commands_from_order_to_report(copy, serve):
    folder = copy.folder.root
    order = ["--keyword", "grammar", "--title", "Offer", "--url", OFFER, "--budget", "10"]
    refused = gleanery("sponsors", "add", folder, *order, "--bid", "1e3")
    assert (refused.returncode, "like 0.50" in refused.stderr) == (2, True)
    gleanery("sponsors", "add", folder, *order, "--bid", "0.50", check=True)
    [link] = json.loads(gleanery("search", folder, "grammar", "--json").stdout)["sponsored"]
    serve(copy).get(link["click_url"])
    gleanery("sponsors", "remove", folder, 1, check=True)
    [line] = json.loads(gleanery("sponsors", "report", folder, "--json").stdout)
    assert (line["url"], line["clicks"], line["spent"]) == (OFFER, 1, 0.5)
    assert json.loads(gleanery("sponsors", "list", folder, "--json").stdout) == []


def test_the_box_is_labelled_and_its_link_leads_to_the_sponsor(copy, serve, site, browser):
    site.pages["/offer"] = "<title>The shop</title>"
    copy.sponsors.add("grammar", "<b>Books</b> & more", f"{site.url}/offer", "0.50", 10)
    page = browser.new_page()
    page.goto(f"{serve(copy).base_url}?q=grammar")
    assert page.locator(".hit").count() == 10
    page.get_by_role("complementary", name="Sponsored").get_by_role("link", name="<b>Books</b> & more").click()
    page.wait_for_url(f"{site.url}/offer")
    assert copy.sponsors.report()[0].clicks == 1
    page.close()
