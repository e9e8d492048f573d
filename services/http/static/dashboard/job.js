// One job: its progress, statistics, first rows and results.

import { Histogram } from "../components/charts.js";
import { element, update } from "../components/dom.js";
import {
  compact,
  counted,
  decimal,
  duration,
  moment,
  percent,
  whole,
} from "../components/format.js";
import { badge, card, empty, figures, note, notice, table } from "../components/layout.js";
import { hardestBoards, outcomes, play } from "../components/statistics.js";
import { address, call, jobPath, poll, reportTo } from "./api.js";
import { ask, timeLimitField } from "./forms.js";
import { stateBadge } from "./progress.js";

const FORMATS = ["csv", "tsv", "jsonl", "parquet", "npz", "moves"];
const ROWS_SHOWN = 10;

/** What the reader remarked on the files that were uploaded from this page. */
export const notesOfJob = new Map();

const playButton = (row) =>
  element(
    "button.link",
    { onclick: () => play(row.id, row) },
    `Play ${counted(row.length, "move")}`,
  );

const ROW_COLUMNS = [
  { title: "Id", cell: (row) => element("div.text", row.id) },
  { title: "Status", cell: (row) => badge(row.status) },
  {
    title: "Answer",
    cell: (row) => (row.moves ? playButton(row) : element("div.text", row.message)),
  },
  { title: "Board", cell: (row) => element("span.tiles", row.board) },
];

const SEARCH_COLUMNS = [
  { title: "Row", cell: (search) => whole(search.row) },
  { title: "Moves, at least", numeric: true, cell: (search) => search.bound },
  { title: "Searched at this length", numeric: true, cell: (search) => percent(search.share_done) },
  { title: "Nodes", numeric: true, cell: (search) => compact(search.nodes) },
];

class JobPage {
  fault = element("div.stack");
  actionFault = element("div.stack");
  overview = element("div.stack");
  details = element("div.stack");
  histogram = new Histogram();
  format = element(
    "select",
    { "aria-label": "Format" },
    FORMATS.map((name) => element("option", name)),
  );
  download = this.#button("button.primary", "Download", () =>
    this.#download("results", { format: this.format.value }),
  );
  downloads = element("div.actions", this.format, this.download);
  chart = card("Solution lengths", this.histogram.node);
  title = element("div");
  controls = element("div.actions");
  rows = [];
  rowsAsOf = null;

  constructor(id) {
    this.path = jobPath(id);
    this.downloads.hidden = this.chart.hidden = true;
    poll(this.fault, () => this.#refresh());
  }

  get nodes() {
    const top = element(
      "div.heading.wraps",
      this.title,
      element("div.actions", this.controls, this.downloads),
    );
    return [this.fault, top, this.actionFault, this.overview, this.chart, this.details];
  }

  async #refresh() {
    try {
      const job = await call("GET", this.path);
      await this.#fetchRows(job);
      this.#draw(job);
    } catch (error) {
      if (error.status !== 404) throw error;
      const back = element("a", { href: "#/jobs" }, "See all jobs");
      this.fault.parentNode?.replaceChildren(
        empty("No such job", "It may have been deleted. ", back),
      );
    }
  }

  // Rows change only while they are few, and on a retry, which changes the state too.
  async #fetchRows(job) {
    const asOf = `${job.state} ${job.ended || this.rows.length < ROWS_SHOWN ? job.done : "many"}`;
    if (job.stats_only || asOf === this.rowsAsOf) return;
    this.rows = await call("GET", address(`${this.path}/rows`, { limit: ROWS_SHOWN }));
    this.rowsAsOf = asOf;
  }

  async #download(what, query) {
    const { ticket } = await call("POST", `${this.path}/ticket`);
    element("a", {
      href: address(`${this.path}/${what}`, { ...query, ticket }),
      download: true,
    }).click();
  }

  async #change(action) {
    await call("POST", `${this.path}/${action}`);
    await this.#refresh();
  }

  async #retry() {
    const text =
      "Rows with no final answer run again. Leave the field empty to keep the job's limit.";
    const limit = await ask("Retry", text, element("button.primary", "Run them"), timeLimitField());
    if (limit) await this.#change(address("retry", limit));
  }

  async #delete(job) {
    const warning = `The rows and statistics of ${job.name || job.id} cannot be brought back.`;
    if (!(await ask("Delete this job?", warning, element("button.danger", "Delete the job"))))
      return;
    await call("DELETE", this.path);
    location.hash = "/jobs";
  }

  #button(selector, label, action) {
    return element(
      selector,
      { "data-key": label, onclick: () => reportTo(this.actionFault, action) },
      label,
    );
  }

  #draw(job) {
    const unanswered = job.done < job.total || job.counts.limit || job.counts.failed;
    const facts = [job.id, moment(job.created), job.goal && `goal ${job.goal}`];
    update(this.title, element("h1", job.name || job.id), note(facts.filter(Boolean).join(" · ")));
    update(
      this.controls,
      !job.ended && this.#button("button", "Cancel", () => this.#change("cancel")),
      job.ended && unanswered ? this.#button("button", "Retry", () => this.#retry()) : null,
      this.#button("button.danger", "Delete", () => this.#delete(job)),
      this.#button("button", "Report", () => this.#download("report")),
    );
    update(
      this.overview,
      element(
        "section.card",
        element(
          "div.heading",
          element("strong", `${whole(job.done)} of ${counted(job.total, "board")}`),
          stateBadge(job),
        ),
        outcomes(job),
        job.message && notice(job.ended ? "error" : "waiting", job.message),
        notesOfJob.get(job.id)?.map((text) => notice("waiting", text)),
      ),
      figures(
        ["Boards a second", whole(job.boards_per_second)],
        job.ended
          ? ["Time taken", duration(job.seconds)]
          : ["Time left", duration(job.seconds_left)],
        ["Mean length", decimal(job.mean_length)],
        ["Nodes generated", compact(job.nodes)],
        ["From the cache", percent(job.done ? job.cache_hits / job.done : null)],
      ),
    );
    update(this.download, job.state === "done" ? "Download results" : "Download so far");
    this.downloads.hidden = job.stats_only;
    this.chart.hidden = false;
    this.histogram.show(job.histogram);
    update(
      this.details,
      card("Hardest boards", hardestBoards(job.hardest)),
      this.rows.length > 0 && card("First rows", table("Rows", ROW_COLUMNS, this.rows)),
      job.searches.length > 0 &&
        card("Long searches", table("Searches", SEARCH_COLUMNS, job.searches)),
    );
  }
}

export const jobPage = (id) => new JobPage(id).nodes;
