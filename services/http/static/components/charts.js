// Charts against solution length. Labels are HTML, so they stay legible at any width.

import { element, update } from "./dom.js";
import { compact, counted, percent } from "./format.js";
import { empty } from "./layout.js";

const MOST_LENGTH_LABELS = 10;

/** The least of 1, 2, 5, 10, 20... that is at least `size`. */
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(Math.max(size, 1)));
  return [1, 2, 5, 10].find((factor) => factor * power >= size) * power;
}

const range = (first, last, step = 1) =>
  Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, at) => first + at * step);

/** Axes with a column for each length, which the pointer or the arrow keys read out. */
class Chart {
  #plot = null;
  #chosen = null;

  constructor(label) {
    this.node = element("figure.chart", {
      tabindex: 0,
      "aria-label": `${label}. The arrow keys read each length.`,
      onkeydown: (event) => this.#step(event),
      onpointermove: (event) => this.#choose(event.target.closest(".column")?.dataset.length),
      onpointerleave: () => this.#choose(),
      onblur: () => this.#choose(),
    });
  }

  /** `plot` is {lengths, ticks: [height, label][], mark(length), describe(length), caption}. */
  draw(plot) {
    this.#plot = plot;
    const { lengths, ticks, mark, describe, caption } = plot;
    const columns = range(lengths[0], lengths.at(-1));
    const labelStep = roundStep(columns.length / MOST_LENGTH_LABELS);
    const column = (length) =>
      element(
        length === this.#chosen ? "div.column.chosen" : "div.column",
        { "data-length": length },
        lengths.includes(length) && mark(length),
        length % labelStep === 0 && element("span", length),
      );
    const readout = lengths.includes(this.#chosen) ? describe(this.#chosen) : caption;
    update(
      this.node,
      element(
        "figcaption.note.lead",
        { "aria-live": this.#chosen === null ? "off" : "polite" },
        readout,
      ),
      element(
        "div.plot",
        { "aria-hidden": "true" },
        element(
          "div",
          ticks.map(([at, label]) => element("div.tick", { "--at": at }, label)),
        ),
        element("div.columns", columns.map(column)),
      ),
      element("div.axis", "moves in a shortest solution"),
    );
  }

  drawNothing(title, text) {
    this.#plot = null;
    update(this.node, empty(title, text));
  }

  #choose(length) {
    const chosen = length === undefined ? null : Number(length);
    if (!this.#plot || chosen === this.#chosen) return;
    this.#chosen = chosen;
    this.draw(this.#plot);
  }

  #step(event) {
    const lengths = this.#plot?.lengths ?? [];
    const at = lengths.indexOf(this.#chosen);
    const last = lengths.length - 1;
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    this.#choose(lengths[Math.max(0, Math.min(to, last))]);
  }
}

export class Histogram extends Chart {
  constructor() {
    super("Boards by solution length");
  }

  /** `histogram` maps a length to its number of boards. */
  show(histogram) {
    const lengths = Object.keys(histogram).map(Number);
    if (!lengths.length) {
      return this.drawNothing("No solved boards", "Only proven shortest solutions are counted.");
    }
    const counts = Object.values(histogram);
    const total = counts.reduce((sum, count) => sum + count);
    const step = roundStep(Math.max(...counts) / 5);
    const top = Math.ceil(Math.max(...counts) / step) * step;
    this.draw({
      lengths,
      ticks: range(0, top, step).map((count) => [count / top, compact(count)]),
      mark: (length) => element("i.bar", { "--at": histogram[length] / top }),
      describe: (length) =>
        `${counted(length, "move")}: ${counted(histogram[length], "board")}, ` +
        percent(histogram[length] / total),
      caption: `${counted(total, "solved board")}, from ${lengths[0]} to ${lengths.at(-1)} moves`,
    });
  }
}

export class EffortChart extends Chart {
  /** `spreads` maps a length to positive {low, median, high}, drawn on a logarithmic scale. */
  show(spreads, format) {
    const lengths = Object.keys(spreads).map(Number);
    const values = Object.values(spreads);
    const bottom = Math.floor(Math.log10(Math.min(...values.map(({ low }) => low))));
    const top = Math.floor(Math.log10(Math.max(...values.map(({ high }) => high)))) + 1;
    const height = (value) => (Math.log10(value) - bottom) / (top - bottom);
    const powers = range(bottom, top, Math.ceil((top - bottom) / 6)).map((power) => 10 ** power);
    this.draw({
      lengths,
      ticks: powers.map((value) => [height(value), format(value)]),
      mark: (length) => {
        const { low, median, high } = spreads[length];
        return [
          element("i.spread", { "--from": height(low), "--at": height(high) }),
          element("i.dot", { "--at": height(median) }),
        ];
      },
      describe: (length) => {
        const { low, median, high } = spreads[length];
        return `${counted(length, "move")}: median ${format(median)}, ${format(low)} to ${format(high)}`;
      },
      caption: "Median, and 10th to 90th percentile",
    });
  }
}
