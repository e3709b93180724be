// Wires up the pages by their data attributes. Only the server's own, escaped HTML is inserted.

import { dropDraft, keepDrafts } from "./drafts.js";
import { setUpEditor, setUpTrial } from "./editor.js";
import { addRow, fill, post, showFailure, valuesOf } from "./forms.js";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
let isSending = false;

async function send(form, source, more = {}) {
  if (isSending || (source.dataset.confirm && !confirm(source.dataset.confirm))) return;
  isSending = true;
  const answer = await post(source.dataset.post, { ...valuesOf(form), ...more });
  showFailure(form, answer);
  if (answer.location) {
    await dropDraft(form);
    return location.assign(answer.location);
  }
  isSending = false;
  if (answer.fill) fill(form, answer.fill);
  if (answer.html !== undefined) {
    const place = document.getElementById(source.dataset.into);
    place.innerHTML = answer.html;
    place.scrollIntoView({ block: "nearest" });
    all("[data-job]", place).forEach(follow);
  }
}

async function follow(place) {
  const answer = await post(`/jobs/${encodeURIComponent(place.dataset.job)}`);
  if (answer.error) place.textContent = "The desk has stopped, and this work with it.";
  else if (!answer.running && "reload" in place.dataset) location.reload();
  else place.innerHTML = answer.html;
  if (answer.running && place.isConnected) setTimeout(follow, 600, place);
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  await navigator.clipboard.writeText(source.value ?? source.textContent);
  const label = button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
}

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  send(form, form, submitter?.name ? { [submitter.name]: submitter.value } : {});
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.post) send(button.form, button);
  if (button?.dataset.copy) copy(button);
  if (button && "addRow" in button.dataset) addRow(button.form).children[1].focus();
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  if (target.matches("input, textarea, select")) {
    // In the review, Enter would press the first choice. It frees the keys instead.
    const leaves = key === "Escape" || (key === "Enter" && target.closest("[data-no-enter]"));
    if (leaves) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const control = all("[data-key]").find((one) => one.dataset.key.toLowerCase() === key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (control.matches("input, textarea")) control.focus();
  else control.click();
});

// Going back must not show a page that the files no longer bear out.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const address = new URL(location);
if (address.searchParams.has("secret")) {
  address.searchParams.delete("secret");
  history.replaceState(null, "", address);
}

for (const input of all("[data-remember]")) {
  input.value = localStorage.getItem(input.name) ?? input.value;
  input.addEventListener("input", () => localStorage.setItem(input.name, input.value));
}

for (const input of all("[data-filter]")) {
  input.addEventListener("input", () => {
    const rows = all(input.dataset.filter);
    const words = input.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(words);
    document.querySelector(".none-found").hidden = rows.some((row) => !row.hidden);
  });
}

// The first paste into an empty letter asks for the proposal at once.
document.getElementById("letter")?.addEventListener("paste", ({ target }) => {
  const button = target.form.querySelector("[data-into]");
  if (!target.value) setTimeout(() => button.click());
});

const [editor, trial] = ["editor", "trial"].map((id) => document.getElementById(id));
if (editor) setUpEditor(editor);
if (trial) setUpTrial(trial, editor);
for (const rows of all("[data-rows]")) {
  for (const attribute of ["name", "email"]) addRow(rows.closest("form"), { attribute });
}
all("form[data-draft]").forEach(keepDrafts);
all("[data-job]").forEach(follow);

const current = document.querySelector(".queue [aria-current]");
if (current) current.parentElement.scrollTop = current.offsetTop - 200;
