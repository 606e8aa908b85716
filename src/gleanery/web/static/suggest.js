// Suggestions while typing, as a WAI-ARIA combobox. The search box works the same without this script.

const PAUSE_MS = 80;
const input = document.querySelector("#q");
const list = document.querySelector("#suggestions");
let chosen = -1;
let request = new AbortController();
let timer;

function show(suggestions) {
  list.replaceChildren(
    ...suggestions.map((text, place) =>
      Object.assign(document.createElement("li"), { id: `suggestion-${place}`, role: "option", textContent: text }),
    ),
  );
  list.hidden = suggestions.length === 0;
  input.ariaExpanded = !list.hidden;
  choose(-1);
}

function choose(place) {
  chosen = place;
  [...list.children].forEach((option, at) => (option.ariaSelected = at === place));
  input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
}

function forget() {
  clearTimeout(timer);
  request.abort();
}

function close() {
  forget();
  show([]);
}

async function suggest() {
  request = new AbortController();
  try {
    const reply = await fetch(new URL(`api/suggest?${new URLSearchParams({ q: input.value })}`, input.form.action), { signal: request.signal });
    show(reply.ok ? (await reply.json()).suggestions : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
}

Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: false, autocomplete: "off" });
input.setAttribute("aria-controls", list.id);

input.addEventListener("input", () => {
  forget();
  choose(-1);
  timer = setTimeout(suggest, PAUSE_MS);
});

input.addEventListener("keydown", (event) => {
  if (list.hidden || event.isComposing) return;
  const last = list.children.length - 1;
  if (event.key === "Enter" && chosen >= 0) input.value = list.children[chosen].textContent;
  if (event.key === "ArrowDown") choose(chosen === last ? -1 : chosen + 1);
  else if (event.key === "ArrowUp") choose(chosen === -1 ? last : chosen - 1);
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
});

input.addEventListener("blur", close);

// Keep the focus in the box, or the list would close before the click lands.
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", ({ target }) => {
  if (target === list) return;
  input.value = target.textContent;
  input.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
  event.preventDefault();
  input.focus();
  input.select();
});
