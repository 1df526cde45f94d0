// Keys, stars and progress for a round. The keys act only while the focus is inside it (WCAG 2.1.4).

const cards = () => [...document.querySelectorAll(".round-cards .card")];
const chosenIn = (stars) => stars.querySelector(":checked") ?? stars.querySelector('[value=""]');
const isDismissed = (card) => card.querySelector(".dismissed");

function refresh() {
  const bar = document.getElementById("finish");
  if (!bar) return;
  const rated = document.querySelectorAll(".star [checked]").length;
  bar.querySelector("#rated span").textContent = rated;
  bar.querySelector("progress").value = rated;
  const next = document.getElementById("next-round");
  const liked = [...document.querySelectorAll(".card:not(:has(.dismissed)) .star :checked")].some((radio) => radio.value >= 3);
  next.dataset.confirm = liked ? "" : next.dataset.unliked;
  document.querySelector(".keys").hidden = false;
}

/** Focus the card at this place. After the last comes the button for the next round. */
function goTo(place) {
  const target = cards()[Math.max(place, 0)] ?? document.getElementById("next-round");
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !event.target.closest("main") || !cards().length) return;
  const place = event.target.closest("#finish, .surprise") ? cards().length : cards().indexOf(event.target.closest(".card"));
  if (event.key === "j") goTo(place + 1);
  else if (event.key === "k") goTo(place - 1);
  else if (/^[0-5]$/.test(event.key) && place < cards().length && !event.repeat) {
    const current = Math.max(place, 0);
    if (isDismissed(cards()[current])) return goTo(current + 1);
    const radio = cards()[current].querySelector(`.stars [value="${Number(event.key) || ""}"]`);
    radio.checked = true;
    radio.dispatchEvent(new Event("change", { bubbles: true }));
    goTo(radio.value ? current + 1 : current);
  } else return;
  event.preventDefault();
});

// The `checked` attribute marks the rating that the server has. Only that counts, and a failed one goes back to it.
const sent = new WeakMap();

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  if (target.matches(".stars")) sent.set(target, chosenIn(target));
});

document.addEventListener("htmx:afterRequest", ({ target: stars, detail: { xhr } }) => {
  if (!sent.has(stars)) return;
  const isStored = xhr.status === 204;
  const chosen = chosenIn(stars);
  const stored = isStored ? sent.get(stars) : (stars.querySelector("[checked]") ?? stars.querySelector('[value=""]'));
  for (const radio of stars.elements) radio.defaultChecked = radio === stored;
  (chosen === sent.get(stars) ? stored : chosen).checked = true; // A later choice is still on its way.
  stars.closest(".card").querySelector(".unsaved").hidden = isStored;
  refresh();
});

document.addEventListener("change", refresh);
document.addEventListener("htmx:afterSwap", refresh);
refresh();
