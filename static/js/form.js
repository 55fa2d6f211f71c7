// Makes a rubric's form quick. It works without any of this, and no rule of a rubric is here.
import { startKeys } from "./keys.js";
import { startMarking } from "./marking.js";
import "./retry.js";

function showAsked(entry) {
  const asked = entry.querySelector("[data-asked]")?.dataset.asked.split(" ");
  for (const question of entry.querySelectorAll("[data-conditional]")) {
    question.hidden = Boolean(asked) && !asked.includes(question.dataset.conditional);
    question.querySelector("[data-without-script]").hidden = Boolean(asked);
  }
}

function start() {
  for (const sheet of document.querySelectorAll("[data-sheet]:not([data-started])")) {
    sheet.dataset.started = "";
    for (const live of sheet.querySelectorAll("[data-live]")) live.hidden = false;
    sheet.querySelectorAll("[data-marks]").forEach(startMarking);
    sheet.querySelectorAll("[data-entry]").forEach(showAsked);
    startKeys(sheet);
  }
}

function focusFault() {
  document.querySelector(".question.invalid :is(input:not([type=hidden]), textarea)")?.focus();
}

document.addEventListener("htmx:afterSettle", ({ target }) => {
  start();
  if (target.matches("[data-live]")) showAsked(target.closest("[data-entry]"));
  if (target.matches("main")) {
    target.focus({ preventScroll: true });
    requestAnimationFrame(focusFault); // after htmx has scrolled to the top
  }
});

// With no word from the server, show no score and every question, not ones that may be wrong.
for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  document.addEventListener(failure, ({ target }) => {
    if (!target.matches("[data-entry]")) return;
    target.querySelector("[data-live]").replaceChildren();
    showAsked(target);
  });
}

start();
focusFault();
