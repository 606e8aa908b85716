// The console works without this. It keeps the live parts of a page and any preview fresh, and says when a button is busy.

const PAUSE_MS = 1500;
const PATIENCE = 5; // a large project is slow to count, and is asked less often

// An element with data-live="URL" is replaced by the one with its id at that URL, for as long as that one is live too.
async function follow(id) {
  let shown = document.getElementById(id).outerHTML;
  let took = 0;
  while (document.getElementById(id).dataset.live) {
    await new Promise((resume) => setTimeout(resume, Math.max(PAUSE_MS, took * PATIENCE)));
    if (document.hidden) continue;
    const start = performance.now();
    const fresh = await fetchPart(document.getElementById(id).dataset.live, id);
    took = performance.now() - start;
    const part = document.getElementById(id);
    if (!fresh && id === "strip") {
      Object.assign(part.querySelector(".state"), { className: "state stopped", textContent: "Not connected" });
      shown = "";
    }
    if (!fresh || fresh.outerHTML === shown || isBeingTypedIn(part)) continue;
    const unfolded = [...part.querySelectorAll("details[id][open]")].map((details) => details.id);
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    shown = fresh.outerHTML;
    part.replaceWith(fresh);
    for (const details of fresh.querySelectorAll("details[id]")) details.open ||= unfolded.includes(details.id);
    if (focused) document.getElementById(focused)?.focus();
  }
}

async function fetchPart(url, id) {
  const reply = await fetch(url).catch(() => null);
  return reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html").getElementById(id);
}

function isBeingTypedIn(part) {
  return [...part.querySelectorAll("input:not([type=hidden])")].some((input) => input.value !== input.defaultValue);
}

for (const part of document.querySelectorAll("[data-live]")) follow(part.id);

document.addEventListener("submit", ({ submitter }) => {
  if (submitter?.dataset.busy) submitter.textContent = submitter.dataset.busy;
});

// A form with a preview draws it again whenever a field changes.
document.addEventListener("change", ({ target }) => target.form?.querySelector("[formtarget=preview]")?.click());

// A file past the limit is refused before it is sent, as some browsers hide the server's refusal of an upload.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.mostMib) return;
  const mib = [...target.files].reduce((sum, file) => sum + file.size, 0) / 2 ** 20;
  const message = `That is ${Math.ceil(mib)} MiB, and the limit is ${target.dataset.mostMib} MiB at a time.`;
  target.setCustomValidity(mib > target.dataset.mostMib ? message : "");
  target.reportValidity();
});

// In a long form, Enter in a field that has a button of its own presses that button.
document.addEventListener("keydown", (event) => {
  const button = event.key === "Enter" && document.querySelector(`[data-enter="${CSS.escape(event.target.id)}"]`);
  if (button) {
    event.preventDefault();
    button.click();
  }
});
