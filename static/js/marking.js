// Marking passages: by selecting them, or by typing their words. Offsets count code points.

const length = (text) => [...text].length;

function textOf(question) {
  const selector = `[data-field="${question.dataset.marks}"]`;
  return question.closest("[data-entry]").querySelector(selector)
    ?? question.closest("[data-sheet]").querySelector(`.context ${selector}`);
}

function marksOf(question) {
  const { value } = question.querySelector("input[type=hidden]");
  return value.split(" ").filter(Boolean).map((pair) => pair.split("-").map(Number));
}

function setMarks(question, marks) {
  const pairs = marks.sort((a, b) => a[0] - b[0]).map((mark) => mark.join("-"));
  question.querySelector("input[type=hidden]").value = [...new Set(pairs)].join(" ");
  draw(question);
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function draw(question) {
  const text = textOf(question);
  const points = [...text.textContent];
  const questions = [...question.closest("[data-sheet]").querySelectorAll("[data-marks]")];
  const all = questions.filter((other) => textOf(other) === text).flatMap(marksOf);
  const cuts = [...new Set([0, ...all.flat(), points.length])].sort((a, b) => a - b);
  text.replaceChildren(...cuts.slice(1).map((end, n) => {
    const piece = points.slice(cuts[n], end).join("");
    return all.some(([from, to]) => from < end && end <= to) ? element("mark", piece) : piece;
  }));
  question.querySelector(".chips").replaceChildren(...marksOf(question).map(([start, end], n) => {
    const words = points.slice(start, end).join("");
    const chip = Object.assign(element("button", `${words} ×`), { type: "button" });
    chip.ariaLabel = `Remove the mark on ${words}`;
    chip.addEventListener("click", () => {
      setMarks(question, marksOf(question).filter((_, other) => other !== n));
      question.querySelector("[data-mark]").focus();
    });
    return chip;
  }));
}

// The selected part of the text, less the space around it.
function selected(text) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(text)) return null;
  const range = selection.getRangeAt(0);
  const offset = (node, within, outside) => {
    if (!text.contains(node)) return outside;
    const before = new Range();
    before.setStart(text, 0);
    before.setEnd(node, within);
    return length(before.toString());
  };
  const points = [...text.textContent];
  let start = offset(range.startContainer, range.startOffset, 0);
  let end = offset(range.endContainer, range.endOffset, points.length);
  while (start < end && !points[start].trim()) start++;
  while (start < end && !points[end - 1].trim()) end--;
  return start < end ? [start, end] : null;
}

// The first place that is not yet marked where the typed words stand, as whole words if possible.
function located(text, words, marks) {
  const literal = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  for (const pattern of [`(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`, literal]) {
    const places = [...text.matchAll(new RegExp(pattern, "giu"))].map((match) => {
      const start = length(text.slice(0, match.index));
      return [start, start + length(match[0])];
    });
    if (places.length) return places.find((place) => !marks.some((mark) => `${mark}` === `${place}`)) ?? places[0];
  }
  return null;
}

export function startMarking(question) {
  const text = textOf(question);
  if (!text) return;
  const box = question.querySelector("textarea");
  const button = question.querySelector("[data-mark]");
  let selection = null;

  function mark() {
    const words = box.value.trim();
    const place = words ? located(text.textContent, words, marksOf(question)) : selection ?? selected(text);
    selection = null;
    if (place) {
      box.value = "";
      getSelection().removeAllRanges();
      setMarks(question, [...marksOf(question), place]);
      question.closest("[data-entry]").querySelector(".texts").focus({ preventScroll: true });
    } else if (words) {
      box.setCustomValidity("These words are not in the text.");
      box.reportValidity();
    } else {
      box.focus();
    }
  }

  button.hidden = false;
  box.placeholder = "Select words in the text, or type them";
  // On a touch screen the selection is gone by the time of the click.
  button.addEventListener("pointerdown", () => { selection = selected(text); });
  button.addEventListener("click", mark);
  box.addEventListener("input", () => box.setCustomValidity(""));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (box.value.trim()) mark();
    else question.closest("[data-entry]").querySelector(".texts").focus({ preventScroll: true });
  });
  draw(question);
}
