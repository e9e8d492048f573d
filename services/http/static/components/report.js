// The report: statistics that `tilesweep report` has put into the page as JSON.

import { EffortChart, Histogram } from "./charts.js";
import { element } from "./dom.js";
import { compact, counted, decimal, duration, percent, whole } from "./format.js";
import { card, empty, figures, note, table } from "./layout.js";
import { hardestBoards, outcomes } from "./statistics.js";

function effortCard(title, measure, format, whyNone) {
  if (!Object.keys(measure.by_length).length) return card(title, empty("Not recorded", whyNone));
  const chart = new EffortChart(title);
  chart.show(measure.by_length, format);
  return card(title, chart.node);
}

function percentilesCard(report) {
  const rows = [
    ["Moves", report.length_percentiles, whole],
    ["Nodes", report.nodes.percentiles, compact],
    ["Time", report.seconds.percentiles, duration],
  ].filter(([, values]) => values.length);
  const names = { 0: "Least", 50: "Median", 100: "Most" };
  const columns = report.percents.map((share, at) => ({
    title: names[share] ?? `${share}%`,
    numeric: true,
    cell: ([, values, format]) => format(values[at]),
  }));
  return (
    rows.length > 0 &&
    card(
      "Percentiles",
      table("Percentiles", [{ title: "A solved board", cell: ([name]) => name }, ...columns], rows),
      note("Moves are exact; nodes and times are within 1%. Times leave out cached answers."),
    )
  );
}

export function drawReport(report) {
  const { summary } = report;
  const histogram = new Histogram();
  histogram.show(summary.histogram);
  const scope =
    summary.done < summary.total
      ? `${whole(summary.done)} of ${counted(summary.total, "board")} answered`
      : counted(summary.total, "board");
  document
    .querySelector("main")
    .append(
      element(
        "div.stack",
        element(
          "div",
          element("h1", report.title),
          note(scope, summary.goal && ` · goal ${summary.goal}`),
        ),
        figures(
          ["Solved", whole(summary.counts.solved ?? 0)],
          ["Mean length", decimal(summary.mean_length)],
          ["Longest", whole(summary.hardest[0]?.length)],
          ["Nodes generated", compact(summary.nodes)],
          ["From the cache", percent(summary.done ? summary.cache_hits / summary.done : null)],
        ),
        card("Outcomes", summary.total ? outcomes(summary) : note("No rows")),
        card("Solution lengths", histogram.node),
        element(
          "div.halves",
          effortCard("Nodes by length", report.nodes, compact, "No kept row has a count of nodes."),
          effortCard(
            "Time by length",
            report.seconds,
            duration,
            "No kept row was timed: cached answers take no search.",
          ),
        ),
        percentilesCard(report),
        card("Hardest boards", hardestBoards(summary.hardest)),
      ),
    );
}
