// An answer's key picks it in the current entry, and Enter goes on.

function makeCurrent(entry) {
  const entries = entry.parentElement.querySelectorAll("[data-entry]");
  if (entries.length > 1) for (const other of entries) other.classList.toggle("current", other === entry);
}

export function startKeys(sheet) {
  makeCurrent(sheet.querySelector("[data-entry]"));
  for (const type of ["focusin", "pointerdown"]) {
    sheet.addEventListener(type, ({ target }) => {
      const entry = target.closest("[data-entry]");
      if (entry) makeCurrent(entry);
    });
  }
}

function moveTo(entry) {
  if (!entry) return;
  entry.querySelector(".texts").focus({ preventScroll: true });
  entry.scrollIntoView({ block: "nearest" });
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (target.matches("textarea, select, input:not([type=radio], [type=checkbox])")) return;
  const entry = document.querySelector("[data-entry].current") ?? document.querySelector("[data-entry]");
  const form = entry?.closest("form") ?? document.querySelector("form[data-retry]");

  if (key === "Enter" && form && !target.matches("a, summary")) {
    // A key that is held down must not go on to answer the next page.
    if (event.repeat) return event.preventDefault();
    if (target.matches("button")) return;
    event.preventDefault();
    form.querySelector("button.primary")?.click();
  } else if (key === " " && !target.matches("input, button, summary")) {
    const hidden = document.querySelector("[data-reveal]:not(:checked)");
    if (!hidden) return;
    event.preventDefault();
    hidden.click();
  } else if (entry?.matches(".current") && !target.matches("[type=radio]") && /^Arrow(Up|Down)$/.test(key)) {
    const next = key === "ArrowDown" ? entry.nextElementSibling : entry.previousElementSibling;
    if (!next?.matches("[data-entry]")) return;
    event.preventDefault();
    moveTo(next);
  } else if (entry && !event.repeat) {
    const control = entry.querySelector(`.question:not([hidden]) [data-key="${CSS.escape(key.toLowerCase())}"]`);
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    control.click();
    const onlyQuestion = control.matches("[type=radio]") && entry.querySelectorAll(".question").length === 1;
    if (onlyQuestion) moveTo(entry.nextElementSibling);
  }
});

// The next page can arrive between the two halves of a double click.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".task-actions button")) event.preventDefault();
}, true);
