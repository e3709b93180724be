// Unsaved text is kept in the tab, for a reload, and in the desk's folder, for a crash.

import { fill, post, valuesOf, whenPaused } from "./forms.js";

const finished = new WeakSet();

export async function keepDrafts(form) {
  const name = form.dataset.draft;
  const onDisk = !("inTab" in form.dataset);
  const current = () => JSON.stringify(valuesOf(form));
  const saved = current();
  const state = form.querySelector(".state");
  const showState = () => {
    if (state) state.textContent = state.dataset[current() === saved ? "clean" : "dirty"];
  };
  const send = whenPaused(() => {
    const values = current() === saved ? null : valuesOf(form);
    if (onDisk && !finished.has(form)) post("/drafts", { form: name, values });
  });
  showState();
  form.addEventListener("input", () => {
    if (current() === saved) sessionStorage.removeItem(name);
    else sessionStorage.setItem(name, current());
    showState();
    send();
  });
  form.querySelector("[data-discard]")?.addEventListener("click", async () => {
    await dropDraft(form);
    location.reload();
  });

  let draft = JSON.parse(sessionStorage.getItem(name));
  if (!draft && onDisk) draft = (await post("/drafts/read", { form: name })).values;
  if (!draft || current() !== saved) return;
  // A decision is about the record that the page shows now.
  for (const input of form.querySelectorAll("[data-fresh]")) delete draft[input.name];
  fill(form, draft);
  form.querySelector(".restored")?.removeAttribute("hidden");
}

export async function dropDraft(form) {
  const name = form.dataset.draft;
  if (!name) return;
  finished.add(form);
  sessionStorage.removeItem(name);
  if (!("inTab" in form.dataset)) await post("/drafts", { form: name, values: null });
}
