"""The public pages, checked by axe in Chromium."""

from axe_playwright_python.sync_playwright import Axe

# One for each template.
PATHS = [
    "/?q=grammar&filter=level:Beginner",
    "/browse",
    "/cached?url=https://example.net/markup",
    "/embed",
    "/docs",
    "/missing",
]
SCREENS = [({"width": 1280, "height": 800}, "light"), ({"width": 360, "height": 640}, "dark")]
# Only the faults leave the browser, as axe's whole result is slow to pass.
VIOLATIONS = """async () => {
    const options = { resultTypes: ["violations"], preload: false, rules: { "target-size": { enabled: true } } };
    const { violations } = await axe.run({ ...options, reporter: "no-passes", selectors: false });
    return Object.fromEntries(violations.map((rule) => [rule.id, rule.nodes.map((node) => node.html)]));
}"""
SPOIL = """(heading) => {
    Object.assign(heading.style, { color: "#999", backgroundColor: "#888" });
    heading.after(document.createElement("input"));
}"""


def test_the_public_pages_break_no_rule_on_a_desktop_or_a_phone(browser, client):
    with browser.new_page(base_url=str(client.base_url)) as page:
        page.add_init_script(Axe().axe_script)
        for path in PATHS:
            assert page.goto(path).status == (404 if path == "/missing" else 200)
            for size, scheme in SCREENS:
                page.set_viewport_size(size)
                page.emulate_media(color_scheme=scheme)
                assert page.evaluate(VIOLATIONS) == {}, (path, size)

        page.locator("h1").evaluate(SPOIL)
        assert {"color-contrast", "label"} <= page.evaluate(VIOLATIONS).keys()
