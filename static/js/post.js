// Beside the Save button, says where the post will be filed and who may see it: both can be out of sight.

const outcome = document.getElementById("outcome");
const form = outcome.closest("form");

function describe() {
  const places = [...form.querySelectorAll("[name=activities]:checked + span")].map((name) => name.textContent);
  const audience = form.querySelector("[name=audience]:checked + span strong")?.textContent;
  outcome.textContent = [places.join(", ") || outcome.dataset.unfiled, audience].join(" · ");
}

form.addEventListener("change", describe);
describe();
