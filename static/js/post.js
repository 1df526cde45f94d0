// Beside the Save button, says where the post will be filed and who may see it: both can be out of sight.

const outcome = document.getElementById("outcome");
const form = outcome.closest("form");

function describe(reason) {
  const places = [...form.querySelectorAll("[name=activities]:checked + span")].map((name) => name.textContent);
  const audience = form.querySelector("[name=audience]:checked + span strong")?.textContent;
  outcome.textContent = [reason || places.join(", ") || outcome.dataset.unfiled, audience].join(" · ");
}

form.addEventListener("change", ({ target }) => ["activities", "audience"].includes(target.name) && describe());
describe(outcome.textContent); // Why an activity is ticked already.

// A suggested activity is a second way to its tick box. Nothing is ticked until it is pressed.
const offers = document.getElementById("activity-offers");
const boxOf = (offer) => form.querySelector(`[name=activities][value="${offer.dataset.activity}"]`);

function mirror() {
  for (const offer of offers.querySelectorAll("[data-activity]")) {
    offer.hidden = !boxOf(offer); // It was added after this form was opened.
    offer.ariaPressed = Boolean(boxOf(offer)?.checked);
  }
}

if (offers) {
  offers.addEventListener("click", ({ target }) => {
    const offer = target.closest("[data-activity]");
    if (offer) boxOf(offer).click();
  });
  form.addEventListener("change", mirror);
  new MutationObserver(mirror).observe(offers, { childList: true });
  mirror();
}
