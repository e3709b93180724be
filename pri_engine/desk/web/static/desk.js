// Wires up the pages by their data attributes. Only the server's own, escaped HTML is inserted.

import { dropDraft, keepDrafts } from "./drafts.js";
import { setUpEditor, setUpTrial } from "./editor.js";
import { addRow, fill, inTurn, post, showFailure, valuesOf } from "./forms.js";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
let isSending = false;

function send(form, source, more = {}) {
  if (isSending || (source.dataset.confirm && !confirm(source.dataset.confirm))) return;
  isSending = true;
  inTurn(async () => {
    const answer = await post(source.dataset.post, { ...valuesOf(form), ...more });
    showFailure(form, answer);
    if (answer.location) {
      await dropDraft(form);
      return location.assign(answer.location);
    }
    isSending = false;
    if (answer.fill) fill(form, answer.fill);
    if (answer.html !== undefined) show(document.getElementById(source.dataset.into), answer.html);
  });
}

function show(place, html) {
  const [focused, wasEmpty] = [document.activeElement.id, !place.children.length];
  place.innerHTML = html;
  if (wasEmpty) place.scrollIntoView({ block: "nearest" });
  document.getElementById(focused)?.focus({ preventScroll: true });
  all("[data-job]", place).forEach(follow);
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
  if (!form.dataset.post) return;
  send(form, form, submitter?.name ? { [submitter.name]: submitter.value } : {});
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button, [role=switch]");
  if (button?.dataset.post) {
    send(button.closest("form"), button, JSON.parse(button.dataset.values ?? "{}"));
  }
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
  if (target.matches("[role=switch]") && (key === "Enter" || key === " ")) {
    event.preventDefault();
    return target.click();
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

for (const input of all("[data-filter]")) {
  input.addEventListener("input", () => {
    const rows = all(input.dataset.filter);
    const words = input.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(words);
    document.querySelector(".none-found").hidden = rows.some((row) => !row.hidden);
  });
}

// A pasted letter gets its own proposal at once.
document.getElementById("letter")?.addEventListener("paste", ({ target }) => {
  setTimeout(() => target.form.querySelector("[data-into]").click());
});

document.body.classList.add("wired");
document.querySelector("[autofocus]")?.focus(); // the browser passed it over while it was hidden

const [editor, trial] = ["editor", "trial"].map((id) => document.getElementById(id));
if (editor) setUpEditor(editor);
if (trial) setUpTrial(trial, editor);
for (const rows of all("[data-rows]")) {
  for (const row of JSON.parse(rows.dataset.rows)) addRow(rows.closest("form"), row);
}
all("form[data-draft]").forEach(keepDrafts);
all("[data-job]").forEach(follow);

const current = document.querySelector(".queue [aria-current]");
if (current) current.parentElement.scrollTop = current.offsetTop - current.parentElement.clientHeight / 3;
