// A board drawn as tiles, and a solution played on it.

import { element, update } from "./dom.js";
import { counted } from "./format.js";

const STEP_MILLISECONDS = 320;
const DIRECTIONS = { u: "up", d: "down", l: "left", r: "right" };
const ICONS = {
  start: "M6 5h2v14H6zM19 5v14L9 12z",
  back: "M15.5 4.5 17 6l-6 6 6 6-1.5 1.5L8 12z",
  play: "M8 5v14l11-7z",
  pause: "M7 5h4v14H7zM13 5h4v14h-4z",
  forward: "M8.5 4.5 7 6l6 6-6 6 1.5 1.5L16 12z",
  end: "M16 5h2v14h-2zM5 5v14l10-7z",
};

const tilesOf = (board) => board.split(" ").map(Number);
const sidesOf = (shape) => shape.split("x").map(Number);

/** Tiles are listed by number, not by cell, so that an update slides each one to its place. */
function drawTiles(tiles, shape, goal = []) {
  const [rows, columns] = sidesOf(shape);
  const tile = (number) => {
    const cell = tiles.indexOf(number);
    const place = { "--row": Math.floor(cell / columns), "--column": cell % columns };
    return element(goal[cell] === number ? "div.tile.home" : "div.tile", place, number);
  };
  return element(
    "div.board",
    { role: "img", "aria-label": tiles.join(" "), "--rows": rows, "--columns": columns },
    tiles.slice(1).map((_, at) => tile(at + 1)),
  );
}

/** Every board on the way, the first and the last included. */
function framesOf({ board, shape, moves }) {
  const [, columns] = sidesOf(shape);
  const frames = [tilesOf(board)];
  for (const move of moves ?? "") {
    const tiles = [...frames.at(-1)];
    const blank = tiles.indexOf(0);
    const target = blank + { u: -columns, d: columns, l: -1, r: 1 }[move];
    [tiles[blank], tiles[target]] = [tiles[target], 0];
    frames.push(tiles);
  }
  return frames;
}

export const stillBoard = ({ board, shape }) => drawTiles(tilesOf(board), shape);

/** Plays a result row: {board, shape, moves}, with the moves of the blank. */
export class Player {
  #step = 0;
  #timer = null;
  #stage = element("div.stage");
  #buttons = element("div.transport");
  #caption = element("p.caption");
  #letters = element("p.moves", { "aria-label": "Moves of the blank" });

  constructor(row) {
    this.row = row;
    this.frames = framesOf(row);
    this.slider = element("input", {
      type: "range",
      max: row.moves.length,
      "aria-label": "Step",
      oninput: () => this.#seek(this.slider.valueAsNumber),
    });
    this.node = element(
      "div.player",
      { onkeydown: (event) => this.#press(event) },
      this.#stage,
      element("div.controls", this.#caption, this.slider, this.#buttons, this.#letters),
    );
    this.#draw();
  }

  focus() {
    this.#buttons.querySelector(".primary").focus();
  }

  #seek(step) {
    this.#stop();
    this.#step = Math.max(0, Math.min(step, this.row.moves.length));
    this.#draw();
  }

  #stop() {
    clearInterval(this.#timer);
    this.#timer = null;
  }

  #toggle() {
    if (this.#timer) return this.#seek(this.#step);
    if (this.#step === this.row.moves.length) this.#step = 0;
    this.#timer = setInterval(() => this.#advance(), STEP_MILLISECONDS);
    this.#draw();
  }

  #advance() {
    const next = this.#step + 1;
    if (next >= this.row.moves.length || !this.node.isConnected) return this.#seek(next);
    this.#step = next;
    this.#draw();
  }

  #press(event) {
    const step = this.#step;
    const to = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: Infinity }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    this.#seek(to);
  }

  #describe() {
    const { moves } = this.row;
    if (this.#step === moves.length)
      return ["At the goal", `after ${counted(moves.length, "move")}`];
    const [now, next] = this.frames.slice(this.#step);
    return [
      `Step ${this.#step} of ${moves.length}`,
      `Next the blank goes ${DIRECTIONS[moves[this.#step]]}, past tile ${next[now.indexOf(0)]}`,
    ];
  }

  #draw() {
    const step = this.#step;
    const button = (selector, label, icon, onclick) =>
      element(
        selector,
        { type: "button", "aria-label": label, title: label, onclick },
        element("svg", { viewBox: "0 0 24 24" }, element("path", { d: ICONS[icon] })),
      );
    const [action, icon] = this.#timer ? ["Pause", "pause"] : ["Play", "play"];
    const [headline, detail] = this.#describe();
    const { moves, shape } = this.row;

    this.slider.value = step;
    this.#caption.ariaLive = this.#timer ? "off" : "polite";
    update(this.#stage, drawTiles(this.frames[step], shape, this.frames.at(-1)));
    update(this.#caption, element("strong", headline), " ", element("span", detail));
    update(
      this.#buttons,
      button("button", "First step", "start", () => this.#seek(0)),
      button("button", "Previous step", "back", () => this.#seek(step - 1)),
      button("button.primary", action, icon, () => this.#toggle()),
      button("button", "Next step", "forward", () => this.#seek(step + 1)),
      button("button", "Last step", "end", () => this.#seek(Infinity)),
    );
    update(
      this.#letters,
      element("span", moves.slice(0, step)),
      element("mark", moves.slice(step, step + 1)),
      moves.slice(step + 1),
    );
  }
}
