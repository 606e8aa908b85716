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
  let request = new AbortController();
  form.after(output);

  function show({ total, hits, correction, corrected, excluded = [] }, query) {
    const note = (...parts) => element("p", { className: "gleanery-note" }, ...parts);
    const onward = (words, changes) => {
      const changed = new URLSearchParams(query);
      for (const name in changes) changed.set(name, changes[name]);
      return element("a", { href: `${form.action}?${changed}` }, words);
    };
    const notes = [];
    if (corrected) notes.push(note(`Showing results for “${correction}”. `, onward("Search as typed", { as_typed: true })));
    else if (correction) notes.push(note("Did you mean ", onward(correction, { q: correction }), "?"));
    if (excluded.length) notes.push(note(`Pages with “${excluded.join("” or “")}” are left out.`));
    // A snippet is escaped HTML whose only tag is <mark>; everything else is plain text.
    const items = hits.map(({ url, link, title, snippet }) =>
      element("li", {}, element("a", { href: link || url }, title || url), element("p", { innerHTML: snippet })),
    );
    output.replaceChildren(...notes, element("ol", {}, ...items), total ? onward(`All results (${total})`) : "No pages match.");
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    request.abort(); // or a slow answer to an earlier search could arrive last
    const { signal } = (request = new AbortController());
    const query = new URLSearchParams(new FormData(form));
    output.replaceChildren("Searching…");
    try {
      show(await (await fetch(new URL(`api/search?${query}`, form.action), { signal })).json(), query);
    } catch {
      if (signal.aborted) return;
      output.replaceChildren();
      form.submit();
    }
  });
})();
