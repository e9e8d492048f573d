// How far a job is, in the list of jobs and on its own page.

import { element } from "../components/dom.js";
import { badge } from "../components/layout.js";

const TONES = { running: "running", done: "done", cancelled: "cancelled" };

const toneOf = (job) => TONES[job.state] ?? (job.ended ? "failed" : "waiting");

export const stateBadge = (job) => badge(job.state, toneOf(job));

export const progressBar = (job) =>
  element(
    "div.progress",
    {
      role: "progressbar",
      "aria-label": "Boards answered",
      "aria-valuenow": job.done,
      "aria-valuemax": job.total,
      "data-tone": toneOf(job),
    },
    element("i", { "--share": job.total ? job.done / job.total : Number(job.ended) }),
  );
