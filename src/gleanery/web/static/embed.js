// Runs on another site: shows results under the search box just before this script.
// If the API does not answer that site, the form goes to the search page, as it does without the script.

(() => {
  const form = document.currentScript.previousElementSibling;
  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const output = element("div", { className: "gleanery-results", ariaLive: "polite" });
  form.after(output);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const query = new URLSearchParams(new FormData(form));
    try {
      const { total, hits } = await (await fetch(new URL(`api/search?${query}`, form.action))).json();
      // A snippet is escaped HTML whose only tag is <mark>; everything else is plain text.
      const items = hits.map(({ url, title, snippet }) =>
        element("li", {}, element("a", { href: url }, title || url), element("p", { innerHTML: snippet })),
      );
      const all = element("a", { href: `${form.action}?${query}` }, `All results (${total})`);
      output.replaceChildren(element("ol", {}, ...items), total ? all : "No pages match.");
    } catch {
      form.submit();
    }
  });
})();
