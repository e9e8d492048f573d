// The machines that solve.

import { element, update } from "../components/dom.js";
import { compact, duration, whole } from "../components/format.js";
import { badge, card, empty, figures, table } from "../components/layout.js";
import { call, poll } from "./api.js";

export const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);

function doing({ activity, busy }) {
  if (activity) return badge(activity, "waiting");
  return busy ? badge("solving", "running") : badge("idle");
}

const COLUMNS = [
  { title: "Worker", cell: (worker) => element("strong", worker.name) },
  { title: "Host", cell: (worker) => worker.host },
  { title: "State", cell: doing },
  { title: "Busy cores", numeric: true, cell: (worker) => `${worker.busy} of ${worker.cores}` },
  { title: "Boards a second", numeric: true, cell: (worker) => whole(worker.boards_per_second) },
  { title: "Nodes a second", numeric: true, cell: (worker) => compact(worker.nodes_per_second) },
  {
    title: "Last seen",
    numeric: true,
    cell: (worker) => `${duration(Math.round(worker.last_seen))} ago`,
  },
];

const noWorkers = () =>
  empty(
    "No workers",
    "Jobs wait until one joins. Start one with ",
    element("code", "tilesweep worker"),
    ".",
  );

export function workersPage() {
  const [fault, content] = [element("div.stack"), element("div.stack")];
  poll(fault, async () => {
    const workers = await call("GET", "workers");
    update(
      content,
      figures(
        ["Workers", whole(workers.length)],
        ["Busy cores", `${sum(workers, "busy")} of ${sum(workers, "cores")}`],
        ["Boards a second", whole(sum(workers, "boards_per_second"))],
        ["Nodes a second", compact(sum(workers, "nodes_per_second"))],
      ),
      card("Connected", workers.length ? table("Workers", COLUMNS, workers) : noWorkers()),
    );
  });
  return [element("h1", "Workers"), fault, content];
}
