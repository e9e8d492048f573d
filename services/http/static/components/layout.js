// The small pieces that every page is made of.

import { element } from "./dom.js";

export const card = (title, ...content) =>
  element("section.card", { "aria-label": title }, element("h2", title), content);

export const note = (...content) => element("p.note", content);

export const empty = (title, ...content) =>
  element("div.empty", element("strong", title), element("p", content));

/** A message, in which `backticks` mark code, as they do in the service's own. */
export const notice = (tone, text) =>
  element(
    `p.notice.${tone}`,
    { role: tone === "error" ? "alert" : "status" },
    text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", part) : part)),
  );

/** Headline numbers, each a [label, value] pair. */
export const figures = (...pairs) =>
  element(
    "dl.figures",
    pairs.map(([label, value]) => element("div", element("dt", label), element("dd", value))),
  );

/** `columns` are {title, cell(row), numeric}. A wide table scrolls by itself, also by keyboard. */
export function table(label, columns, rows) {
  const line = (tag, content) =>
    element(
      "tr",
      columns.map((column) => element(column.numeric ? `${tag}.numeric` : tag, content(column))),
    );
  const head = element(
    "thead",
    line("th", (column) => column.title),
  );
  const body = element(
    "tbody",
    rows.map((row) => line("td", (column) => column.cell(row))),
  );
  return element(
    "div.scrolls",
    { role: "group", "aria-label": label, tabindex: 0 },
    element("table", head, body),
  );
}

export const badge = (word, tone = word) => element("span.badge", { "data-tone": tone }, word);

/** Shows a modal dialog, and resolves to the value of the button that closed it. */
export function showDialog(title, ...content) {
  const close = element("button.quiet", { "aria-label": "Close" }, "✕");
  const heading = element("form.heading", { method: "dialog" }, element("h2", title), close);
  const dialog = element("dialog", { "aria-label": title, closedby: "any" }, heading, content);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}
