// The policy as a table. Each edit goes to the desk, which answers with the policy's new text.

import { fill, inTurn, post, showFailure, valuesOf } from "./forms.js";

export function setUpTable(editor) {
  const edit = (form, url, values) =>
    inTurn(async () => {
      const answer = await post(url, { ...valuesOf(editor), ...values });
      showFailure(form, answer);
      if (answer.fill && form !== editor) form.reset();
      fill(editor, answer.fill ?? {});
    });
  const change = ({ dataset: { attribute, setting }, value }) =>
    edit(editor, "/policy/attribute", { attribute, key: setting ?? "", value });

  const table = editor.querySelector("#attributes");
  table.addEventListener("change", ({ target }) => change(target));
  table.addEventListener("click", ({ target }) => target.matches("button") && change(target));
  for (const form of document.querySelectorAll("[data-edits]")) {
    form.addEventListener("submit", async () => {
      await edit(form, form.dataset.edits, valuesOf(form));
      if (form.querySelector(".failure:empty")) table.scrollIntoView();
      table.scrollTop = 0;
    });
  }
  for (const tab of document.querySelectorAll("[data-show]")) {
    tab.addEventListener("click", () => showView(tab.dataset.show));
  }
}

export function showView(id) {
  for (const view of document.querySelectorAll("[data-view]")) view.hidden = view.id !== id;
  for (const tab of document.querySelectorAll("[data-show]")) {
    tab.ariaCurrent = tab.dataset.show === id ? "page" : null;
  }
}

// Cell by cell where it can, so that the one being typed in is left alone.
export function updateTable(html) {
  const table = document.getElementById("attributes");
  const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
  const ids = (root) => [...root.querySelectorAll("[id]")].map((one) => one.id).join();
  if (ids(fresh) !== ids(table)) return table.replaceChildren(...fresh.childNodes);
  for (const one of fresh.querySelectorAll("[id]")) {
    const shown = document.getElementById(one.id);
    shown.className = one.className;
    if (!one.dataset.setting) shown.innerHTML = one.innerHTML;
    else if (shown !== document.activeElement || shown.matches("select")) shown.value = one.value;
  }
}
