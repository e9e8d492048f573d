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

export function outcomes({ counts, done }) {
  const statuses = Object.keys(MEANINGS).filter((status) => counts[status]);
  if (!statuses.length) return empty("No rows", "Each answered row is counted here.");
  const share = (status) => element("i", { "data-tone": status, "--share": counts[status] / done });
  const line = (status) =>
    element(
      "li",
      element("div", badge(status), note(MEANINGS[status])),
      element("div.numeric", whole(counts[status]), note(percent(counts[status] / done))),
    );
  return [element("div.shares", statuses.map(share)), element("ul.outcomes", statuses.map(line))];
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
  return element("div.hardest", hardest.map(entry));
}
