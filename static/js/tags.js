// Completes the tag at the caret, as an ARIA combobox. Nothing is applied unless it is chosen.

const input = document.getElementById("id_tags");
const list = document.getElementById("tag-options");
const box = Object.assign(document.createElement("div"), { className: "combobox" });
input.replaceWith(box);
box.append(input, list);
Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
input.setAttribute("aria-controls", list.id);

let request;

/** Where the tag at the caret starts and ends. A comma between quotes does not end one. */
function currentTag() {
  for (const { 0: text, index } of input.value.matchAll(/(?<=^|,)\s*(?:"(?:[^"]|"")*"?)?[^,]*/g)) {
    if (input.selectionStart <= index + text.length) return [index, index + text.length];
  }
  return [0, input.value.length];
}

function highlight(option) {
  for (const other of list.children) other.ariaSelected = other === option;
  if (option) input.setAttribute("aria-activedescendant", option.id);
  else input.removeAttribute("aria-activedescendant");
}

function show(options) {
  list.replaceChildren(...options);
  list.hidden = !options.length;
  input.ariaExpanded = !list.hidden;
  highlight(null);
}

function close() {
  request?.abort();
  show([]);
}

async function suggest() {
  const typed = input.value.slice(...currentTag()).trim();
  if (!typed) return close();
  request?.abort();
  request = new AbortController();
  try {
    const url = `${list.dataset.source}?${new URLSearchParams({ q: typed })}`;
    const response = await fetch(url, { signal: request.signal, redirect: "error" });
    const answer = document.createElement("template");
    answer.innerHTML = response.ok ? await response.text() : "";
    show([...answer.content.children]);
  } catch (error) {
    if (error.name !== "AbortError") show([]); // Typing goes on without suggestions.
  }
}

function choose(option) {
  const [start, end] = currentTag();
  const before = `${input.value.slice(0, start)}${start ? " " : ""}${option.dataset.typed}, `;
  input.value = before + input.value.slice(end + 1).trimStart();
  input.setSelectionRange(before.length, before.length);
  close();
}

input.addEventListener("input", suggest);
input.addEventListener("blur", close);
input.addEventListener("keydown", (event) => {
  if (list.hidden) return;
  const current = list.querySelector('[aria-selected="true"]');
  if (event.key === "ArrowDown") highlight(current?.nextElementSibling ?? list.firstElementChild);
  else if (event.key === "ArrowUp") highlight(current?.previousElementSibling ?? list.lastElementChild);
  else if (event.key === "Enter" && current) choose(current);
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
});
list.addEventListener("mousedown", (event) => {
  event.preventDefault(); // The input keeps the focus.
  const option = event.target.closest("[role=option]");
  if (option) choose(option);
});

document.getElementById("tag-suggestions")?.addEventListener("click", ({ target }) => {
  const chip = target.closest("[data-typed]");
  if (!chip) return;
  input.value = input.value.replace(/([^,\s])[,\s]*$/, "$1, ") + `${chip.dataset.typed}, `;
  // Not the input, which would open a phone's keyboard.
  (chip.nextElementSibling ?? chip.previousElementSibling).focus();
  chip.remove();
});
