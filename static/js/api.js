// The API's docs page.

const reference = document.getElementById("reference");
const dark = matchMedia("(prefers-color-scheme: dark)");

function followScheme() {
  document.documentElement.classList.toggle("dark-mode", dark.matches);
}

// People paste the bare token, as Settings shows it.
function withPrefix(request) {
  const given = request.headers.Authorization?.trim();
  if (given && !given.includes(" ")) request.headers.Authorization = `Token ${given}`;
  return request;
}

dark.addEventListener("change", followScheme);
followScheme();

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  requestInterceptor: withPrefix,
  tryItOutEnabled: true,
  validatorUrl: null,
});
