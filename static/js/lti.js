// The steps of an LTI launch that need no click. Without JavaScript, each has a button.

const framed = window.top !== window;
const opening = document.querySelector("form[data-opens]");
const forward = document.querySelector("form[data-forwards]");
const closing = document.querySelector("[data-closes]");

if (opening && !framed) opening.submit();

// An LMS expects a deep link's answer in its own frame, so the tab hands it back to be sent from there.
if (opening && framed) {
  addEventListener("message", ({ origin, source, data }) => {
    if (origin !== location.origin || !data?.ltiAnswer) return;
    const form = Object.assign(document.createElement("form"), { method: "post", action: data.url });
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "JWT", value: data.ltiAnswer }));
    document.body.append(form);
    source.postMessage("lti-answer-taken", origin);
    form.submit();
  });
}

if (forward?.elements.JWT && window.opener) {
  const unheard = setTimeout(() => forward.submit(), 3000);
  addEventListener("message", ({ origin, data }) => {
    if (origin !== location.origin || data !== "lti-answer-taken") return;
    clearTimeout(unheard);
    window.close();
  });
  window.opener.postMessage({ ltiAnswer: forward.elements.JWT.value, url: forward.action }, location.origin);
} else {
  forward?.submit();
}

if (closing && (framed || window.opener)) {
  closing.hidden = false;
  closing.addEventListener("click", () => {
    (framed ? window.parent : window.opener).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  });
}
