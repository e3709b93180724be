// Line numbers and mistakes for a plain text area, and the text that is tried below it.

import { post, showFailure, valuesOf, whenPaused } from "./forms.js";
import { setUpTable, showView, updateTable } from "./table.js";

export function setUpEditor(form) {
  const text = form.elements.text;
  const lines = form.querySelector(".lines");
  const problems = form.querySelector("#problems");

  // Each numbered line holds its text unseen, so that it wraps as the text area does.
  const number = () => {
    const row = (textContent) => Object.assign(document.createElement("div"), { textContent });
    lines.replaceChildren(...text.value.split("\n").map(row));
  };
  const check = whenPaused(async (isNewest) => {
    const answer = await post("/edit/check", valuesOf(form));
    if (!isNewest()) return;
    if (answer.error) problems.textContent = answer.error;
    else problems.innerHTML = answer.html;
    if (answer.table) updateTable(answer.table);
    for (const problem of problems.querySelectorAll("[data-line]")) {
      lines.children[problem.dataset.line - 1]?.classList.add(problem.classList[1]);
    }
  });
  problems.addEventListener("click", (event) => {
    const line = event.target.closest("[data-line]")?.dataset.line;
    if (!line) return;
    const start = text.value.split("\n", line - 1).reduce((sum, one) => sum + one.length + 1, 0);
    showView("text-view");
    text.focus();
    text.setSelectionRange(start, start);
    lines.children[line - 1]?.scrollIntoView({ block: "nearest" });
  });
  form.addEventListener("input", ({ target }) => {
    if (target.dataset.attribute) return; // a cell changes the text when it is left
    document.getElementById("preview")?.replaceChildren(); // it was of another text
    number();
    check();
  });
  if (form.querySelector("#attributes")) setUpTable(form);
  number();
  check();
}

export function setUpTrial(form, editor) {
  const run = whenPaused(async (isNewest) => {
    const answer = await post(form.dataset.post, {
      ...(editor && valuesOf(editor)),
      ...valuesOf(form),
    });
    if (!isNewest()) return;
    showFailure(form, answer);
    form.querySelector("#result").innerHTML = answer.html ?? "";
  });
  form.addEventListener("input", run);
  editor?.addEventListener("input", run);
}
