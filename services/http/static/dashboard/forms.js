// Form fields, and a form that shows what became of it.

import { element, update } from "../components/dom.js";
import { showDialog } from "../components/layout.js";
import { reportTo } from "./api.js";

export const field = (label, control) => element("label.field", element("span", label), control);

export const input = (label, name, attributes = {}) =>
  field(label, element("input", { name, autocomplete: "off", spellcheck: "false", ...attributes }));

export const fieldRow = (...fields) => element("div.fields", fields);

export const goalField = (value) => [
  input("Goal", "goal", { list: "goals", placeholder: "blank-last", value }),
  element(
    "datalist",
    { id: "goals" },
    ["blank-last", "blank-first", "snail"].map((goal) => element("option", goal)),
  ),
];

export const shapeField = (value) =>
  input("Shape", "shape", { placeholder: "if not square", value });

export const timeLimitField = () =>
  input("Seconds for each board; 0 is no limit", "time_limit", {
    type: "number",
    min: 0,
    step: "any",
  });

/** Calls `action(values, say)` on submit; `say` puts a word of progress on the button. */
export function form(label, action, ...fields) {
  const button = element("button.primary", label);
  const fault = element("div.stack");
  const node = element("form.stack", fields, button, fault);
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    const values = Object.fromEntries(new FormData(node));
    await reportTo(fault, () => action(values, (progress) => update(button, progress)));
    update(button, label);
    node.ariaBusy = null;
  };
  return node;
}

/** Resolves to the values of `fields` if the user agrees, and else to null. */
export async function ask(title, text, agree, ...fields) {
  const buttons = element(
    "div.actions",
    element("button", { type: "button", onclick: () => node.closest("dialog").close() }, "Go back"),
    agree,
  );
  const node = element(
    "form",
    { method: "dialog" },
    element("p.dialog-text", text),
    fields,
    buttons,
  );
  agree.value = "agreed";
  return (await showDialog(title, node)) ? Object.fromEntries(new FormData(node)) : null;
}
