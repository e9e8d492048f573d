// One board, typed or pasted: its solution from the cache, or else from the workers.

import { element } from "../components/dom.js";
import { compact, counted, duration } from "../components/format.js";
import { badge, card, empty, note, notice } from "../components/layout.js";
import { Player, stillBoard } from "../components/player.js";
import { address, call } from "./api.js";
import { field, fieldRow, form, goalField, shapeField } from "./forms.js";

const SEARCH_SECONDS = 15;
const WAIT_SECONDS = 120; // A worker may first have to build its tables.
const EXAMPLES = {
  "8-puzzle": "2 3 4\n1 5 x\n7 6 8",
  "15-puzzle": " 9  2  8 11\n x  5 13  7\n15  1  4 10\n 3 14  6 12",
};

async function answerOf({ board, ...puzzle }, say) {
  try {
    return await call("GET", address("solutions", { board, ...puzzle }));
  } catch (error) {
    if (error.status !== 404) throw error;
  }
  say("Solving…");
  const query = { ...puzzle, wait: WAIT_SECONDS, time_limit: SEARCH_SECONDS };
  const [row] = await call("POST", address("solve", query), { json: { boards: [board] } });
  return row;
}

function explanation(row) {
  if (row.status === "unsolvable") {
    return `No moves lead from this board to the goal ${row.goal}. Is another goal meant?`;
  }
  const bound = row.lower_bound ? `At least ${counted(row.lower_bound, "move")} are needed. ` : "";
  return bound + (row.message ?? "");
}

function answerNodes(row) {
  const source = row.cached
    ? "from the cache"
    : `${compact(row.nodes)} nodes in ${duration(row.seconds)}`;
  const verdict = row.status === "unsolvable" ? "No solution" : "No answer";
  const title = row.length === null ? verdict : `Shortest: ${counted(row.length, "move")}`;
  const heading = element(
    "div.heading",
    element(
      "div",
      element("h2", title),
      note(`${row.shape} · goal ${row.goal}`, row.length > 0 && ` · ${source}`),
    ),
    badge(row.status),
  );
  if (row.length !== null) return [heading, new Player(row).node];
  return [
    heading,
    element("div.player", element("div.stage", stillBoard(row))),
    notice("waiting", explanation(row)),
  ];
}

export function solvePage(_, query) {
  const placeholder = empty(
    "No board yet",
    "Type or paste one, and its shortest solution plays here.",
  );
  const answer = element("section.card.answer", { "aria-label": "Solution" }, placeholder);
  const tiles = element("textarea", {
    name: "board",
    rows: 5,
    required: true,
    spellcheck: "false",
    placeholder: "2 3 4 1 5 x 7 6 8",
    onkeydown: (event) =>
      event.key === "Enter" && (event.ctrlKey || event.metaKey) && boardForm.requestSubmit(),
  });

  async function solve(values, say) {
    history.replaceState(null, "", address("#/solve", values));
    answer.replaceChildren(placeholder);
    answer.replaceChildren(...answerNodes(await answerOf(values, say)));
    answer.querySelector(".primary")?.focus();
  }

  function useExample(board) {
    boardForm.reset();
    tiles.value = board;
    boardForm.requestSubmit();
  }

  const examples = Object.entries(EXAMPLES).map(([name, board]) => [
    " · ",
    element("button.link", { type: "button", onclick: () => useExample(board) }, name),
  ]);
  const boardForm = form(
    "Solve",
    solve,
    element(
      "div",
      field("Tiles, row by row, with 0 or x for the blank", tiles),
      note("Examples", examples),
    ),
    fieldRow(goalField(), shapeField()),
  );
  for (const name of ["board", "goal", "shape"])
    boardForm.elements[name].value = query.get(name) ?? "";
  // A form submits only once it is on the page.
  if (tiles.value) setTimeout(() => boardForm.requestSubmit());
  return [
    element("h1", "Solve a board"),
    element("div.split.flipped", card("Board", boardForm), answer),
  ];
}
