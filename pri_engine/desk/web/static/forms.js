// Forms are sent without leaving the page, so that an error never costs what was typed.

export async function post(url, values = {}) {
  let response;
  try {
    response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(values),
    });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    return isJson ? await response.json() : { error: await response.text() };
  } catch {
    if (response) return { error: "The desk stopped while it answered. Start it again." };
    return { error: "The desk is not running, so this was not saved. Start it again." };
  }
}

export function valuesOf(form) {
  const values = Object.fromEntries(new FormData(form));
  for (const { name } of form.querySelectorAll("[type=checkbox][name]")) {
    values[name] = new FormData(form).getAll(name);
  }
  if (form.querySelector("[data-rows]")) {
    values.values = [...form.querySelectorAll("[data-row]")].map((row) =>
      Object.fromEntries(
        [...row.children].map((cell) => [
          cell.dataset.name,
          cell.type === "checkbox" ? cell.checked : cell.value,
        ]),
      ),
    );
  }
  return values;
}

export function fill(form, values) {
  for (const [name, value] of Object.entries(values)) {
    if (Array.isArray(value)) {
      form.querySelector("[data-rows]").replaceChildren();
      for (const row of value.length ? value : [{}]) addRow(form, row);
    } else if (form.elements[name]) {
      form.elements[name].value = value;
    }
  }
  form.dispatchEvent(new Event("input"));
}

export function addRow(form, values = {}) {
  const row = form.querySelector("template").content.firstElementChild.cloneNode(true);
  for (const cell of row.children) {
    const value = values[cell.dataset.name];
    if (value !== undefined) cell[cell.type === "checkbox" ? "checked" : "value"] = value;
  }
  form.querySelector("[data-rows]").append(row);
  return row;
}

export function showFailure(form, answer) {
  const place = form.querySelector(".failure");
  place.textContent = answer.error ?? "";
  const add = (tag, more) => place.append(Object.assign(document.createElement(tag), more));
  if (answer.difference) add("pre", { textContent: answer.difference });
  if (answer.retry) {
    const { label, ...values } = answer.retry;
    const onclick = () => Object.keys(values).forEach((k) => (form.elements[k].value = values[k]));
    add("button", { textContent: label, onclick });
  }
  if (answer.error) place.scrollIntoView({ block: "nearest" });
  form.elements[answer.part]?.focus();
}

// Changes reach the desk one at a time, each after the answer to the one before.
let changes = Promise.resolve();
export const inTurn = (work) => (changes = changes.then(work, work));

// Calls `work` once typing pauses. It is told whether its answer is still the newest.
export function whenPaused(work, milliseconds = 300) {
  let timer;
  let turn = 0;
  return () => {
    const mine = ++turn;
    clearTimeout(timer);
    timer = setTimeout(() => work(() => mine === turn), milliseconds);
  };
}
