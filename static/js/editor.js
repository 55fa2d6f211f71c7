// The rubric editor: unsaved text is kept in the browser, and a mistake leads to its place.

const form = document.querySelector("#editor");
const box = form.querySelector("#source");
const restored = document.querySelector("#restored");
const prefix = `rubric-draft:${form.dataset.user}:`;
const key = prefix + form.getAttribute("action");
const unsaved = () => box.value !== box.defaultValue || "unsaved" in form.dataset;
let sending = false;

// Storage can be full or switched off.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function keep() {
  stored((drafts) => (unsaved() ? drafts.setItem(key, box.value) : drafts.removeItem(key)));
}

function replaceText(text) {
  box.value = text;
  box.dispatchEvent(new Event("input"));
}

function moveCaret(line, column) {
  const lines = box.value.split("\n");
  const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")];
  const place = before.join("\n").length;
  box.setSelectionRange(place, place);
  box.focus();
  // Long lines wrap, so a copy of the box measures how far down the place is.
  const copy = Object.assign(box.cloneNode(), { value: box.value.slice(0, place), name: "" });
  copy.style.height = "0";
  box.after(copy);
  const depth = copy.scrollHeight;
  copy.remove();
  box.scrollTop = depth - box.clientHeight / 2;
}

function start() {
  // A text may be saved under another address than it was typed at: as a new version.
  if ("saved" in form.dataset) {
    stored((drafts) => Object.keys(drafts)
      .filter((other) => other.startsWith(prefix) && drafts[other] === box.defaultValue)
      .forEach((other) => drafts.removeItem(other)));
  }
  const draft = stored((drafts) => drafts.getItem(key));
  if (unsaved()) {
    keep();
  } else if (draft !== null && draft !== box.value) {
    replaceText(draft);
    restored.hidden = false;
  }
}

box.addEventListener("input", () => { sending = false; keep(); });
form.addEventListener("submit", () => { sending = true; });
form.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.line) moveCaret(Number(dataset.line), Number(dataset.column));
});
restored.querySelector("button").addEventListener("click", () => {
  replaceText(box.defaultValue);
  restored.hidden = true;
});
addEventListener("beforeunload", (event) => {
  if (unsaved() && !sending) event.preventDefault();
});
for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  box.addEventListener(failure, () => {
    const words = "The server did not check this text, so the preview is out of date. Your text is still here.";
    const notice = Object.assign(document.createElement("p"), { className: "notice warn", textContent: words });
    form.querySelector("#report").replaceChildren(notice);
  });
}
// After htmx has begun to listen, so that a restored text gets its preview.
addEventListener("load", start);
