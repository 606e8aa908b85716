// Results follow the keys. The server draws them, so the page is the same with and without this script.

const PAUSE_MS = 150;
const input = document.querySelector("#q");
const status = Object.assign(document.createElement("p"), { className: "unseen", role: "status" });
let request = new AbortController();
let timer;
let shown = location.search;
let hasOwnEntry = false;
let uncounted = null;

function forget() {
  clearTimeout(timer);
  request.abort();
}

async function update() {
  request = new AbortController();
  const query = new URLSearchParams(new FormData(input.form));
  const url = `${input.form.action}?${query}&typing=true`;
  // A failure leaves the last results in place, and pressing Enter will say what is wrong.
  const text = await fetch(url, { signal: request.signal })
    .then((reply) => reply.ok && reply.text())
    .catch(() => null);
  if (!text) return;
  const fresh = new DOMParser().parseFromString(text, "text/html");
  for (const part of ["main", "footer"]) document.querySelector(part).replaceWith(fresh.querySelector(part));
  document.title = fresh.title;
  status.textContent = document.querySelector("h1").textContent;
  history[hasOwnEntry ? "replaceState" : "pushState"](null, "", url);
  [hasOwnEntry, shown, uncounted] = [true, location.search, query];
}

input.form.append(status);

input.addEventListener("input", () => {
  forget();
  timer = setTimeout(update, PAUSE_MS);
});

input.form.addEventListener("submit", () => {
  forget();
  uncounted = null;
});

addEventListener("popstate", () => location.search !== shown && location.reload());

// Half-typed words stay out of the search log. The search that the visitor settled on is counted as they move on.
addEventListener("pagehide", () => {
  uncounted?.set("limit", 0);
  if (uncounted) fetch(new URL(`api/search?${uncounted}`, input.form.action), { keepalive: true });
  uncounted = null;
});
