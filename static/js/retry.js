// When a page can't be sent, its answers stay where they are, and it is sent again.
// The server stores a page once, however often it arrives.

let pressed, timer, failures = 0;

function say(form, words) {
  const notice = form.querySelector("[data-trouble]") ?? document.createElement("p");
  Object.assign(notice, { className: "notice warn", role: "alert", textContent: words });
  notice.dataset.trouble = "";
  form.querySelector(".actions").prepend(notice);
  if (!failures) notice.scrollIntoView({ block: "nearest" });
}

function retry() {
  clearTimeout(timer);
  if (failures && pressed?.isConnected) pressed.click();
}

document.addEventListener("submit", ({ submitter }) => {
  clearTimeout(timer);
  pressed = submitter;
}, true);

document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful } }) => {
  if (!elt.matches("form[data-retry]")) return;
  if (successful) {
    failures = 0;
  } else if (xhr.status >= 400 && xhr.status < 500 && xhr.status !== 429) {
    say(elt, "The server did not accept this page. Reload it, and answer again.");
  } else {
    say(elt, "Not saved yet: the server can’t be reached. Your answers are still here, and we keep trying.");
    timer = setTimeout(retry, Math.min(1000 * 2 ** failures++, 15000));
  }
});

addEventListener("online", retry);
