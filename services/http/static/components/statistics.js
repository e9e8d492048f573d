// Parts of a job's statistics, for the dashboard and the report alike.

import { element } from "./dom.js";
import { compact, counted, percent, whole } from "./format.js";
import { badge, empty, note, showDialog } from "./layout.js";
import { Player, stillBoard } from "./player.js";

const MEANINGS = {
  solved: "proven shortest",
  unsolvable: "cannot reach the goal",
  unproven: "solved, perhaps not shortest",
  limit: "stopped by a limit",
  invalid: "not a board",
  failed: "crashed the solver",
  missing: "not in the cache",
};

/** A bar of all rows, coloured by status as far as they are answered, and its legend. */
export function outcomes({ counts, done, total }) {
  const statuses = Object.keys(MEANINGS).filter((status) => counts[status]);
  const share = (tone, rows) => element("i", { "data-tone": tone, "--share": rows / total });
  const entry = (status) =>
    element("li", badge(status), element("strong", whole(counts[status])), note(MEANINGS[status]));
  return [
    element(
      "div.shares",
      { role: "img", "aria-label": `${percent(total ? done / total : 0)} answered` },
      statuses.map((status) => share(status, counts[status])),
      done < total && share(null, total - done),
    ),
    statuses.length > 0 && element("ul.outcomes", statuses.map(entry)),
  ];
}

export function play(title, row) {
  const player = new Player(row);
  showDialog(title, note(`${row.shape}, goal ${row.goal}`), player.node);
  player.focus();
}

export function hardestBoards(hardest) {
  if (!hardest.length) return empty("No solved boards", "The longest solutions appear here.");
  const entry = (hard) => {
    const name = hard.id ?? `Row ${whole(hard.row)}`;
    return element(
      "button",
      { type: "button", title: "Play the solution", onclick: () => play(name, hard) },
      stillBoard(hard),
      element("strong", counted(hard.length, "move")),
      element("span.note", name),
      element("span.note", `${compact(hard.nodes)} nodes`),
    );
  };
  return [
    element("p.note.lead", "Choose one to play its solution"),
    element("div.hardest", hardest.map(entry)),
  ];
}
