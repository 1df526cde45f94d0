// What every page gains from JavaScript. All of them work without it.

// So that dates are shown in the user's own time zone without their saying which that is.
document.cookie = `zone=${encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone)}; path=/; samesite=lax`;

const toast = document.getElementById("toast");
let toastTimer;

function complain(message) {
  toast.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 8000);
}

for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, () => complain(toast.dataset.offline));
}
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  complain((explained && xhr.responseText) || toast.dataset.failed);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm || event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A card's buttons are replaced once they are pressed, so the second click of two would hit something else.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".card :is(a, button)")) event.preventDefault();
});

// On a phone, these would push what the page is about out of sight.
for (const details of matchMedia("(width < 52rem)").matches ? document.querySelectorAll("[data-folds]") : []) {
  details.open = false;
}

// So that results found while typing can be reloaded, bookmarked and come back to.
document.addEventListener("htmx:afterRequest", ({ target, detail: { successful, xhr } }) => {
  if (successful && "keepsAddress" in target.dataset) history.replaceState(null, "", xhr.responseURL);
});

function reportOpening(event) {
  const link = event.target.closest("[data-opened]");
  if (!link || event.button > 1) return;
  const { activity = "", foundBy: q = "" } = link.dataset;
  const fields = { csrfmiddlewaretoken: document.body.dataset.csrf, activity, q };
  navigator.sendBeacon(link.dataset.opened, new URLSearchParams(fields));
}
document.addEventListener("click", reportOpening);
document.addEventListener("auxclick", reportOpening);

// Without this script, a class's search results lead through the site, which learns of the opening that way.
for (const link of document.querySelectorAll("[data-address]")) link.href = link.dataset.address;

// Browsers offer the clipboard only over HTTPS and on localhost.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).value);
    button.textContent = button.dataset.copied;
  });
}

// Results that arrive while typing bring a new button.
document.addEventListener("htmx:load", offerTicking);
offerTicking();

function ticksOf(form) {
  return [...form.elements].filter((field) => field.name === "post");
}

function tickAll(form, ticked) {
  for (const box of ticksOf(form)) box.checked = ticked;
  if (!ticked) unchooseList(form);
}

function unchooseList(form) {
  if (form.elements.everything) form.elements.everything.checked = false;
}

function offerTicking() {
  const button = document.querySelector("[data-tick-all][hidden]");
  if (!button) return;
  button.hidden = false;
  button.addEventListener("click", () => tickAll(button.form, ticksOf(button.form).some((box) => !box.checked)));
}

// Choosing the whole list ticks its page, so that the ticks show what will change.
document.addEventListener("change", ({ target: { name, form, checked } }) => {
  if (name === "everything") tickAll(form, checked);
  else if (name === "post" && !ticksOf(form).some((box) => box.checked)) unchooseList(form);
});

for (const link of document.querySelectorAll("[data-drag-only]")) {
  link.addEventListener("click", (event) => event.preventDefault());
}

document.addEventListener("change", ({ target: input }) => {
  if (!input.dataset.limit) return;
  input.setCustomValidity(input.files[0]?.size > input.dataset.limit ? input.dataset.tooLarge : "");
  if (input.files.length) input.reportValidity();
});
