// The first page: every job, and the form that starts one.

import { element, update } from "../components/dom.js";
import { counted, duration, moment, whole } from "../components/format.js";
import { card, empty, figures, note, notice } from "../components/layout.js";
import { call, jobPath, poll } from "./api.js";
import { newJobCard } from "./new-job.js";
import { progressBar, stateBadge } from "./progress.js";
import { sum } from "./workers.js";

function pace(job) {
  const rate = `${whole(job.boards_per_second)} a second`;
  if (job.ended) return `${rate} · ${duration(job.seconds)}`;
  return job.seconds_left === null ? "" : `${rate} · ${duration(job.seconds_left)} left`;
}

const jobEntry = (job) =>
  element(
    "a.job",
    { href: `#/${jobPath(job.id)}`, "data-key": job.id, title: `Started ${moment(job.created)}` },
    element("div.heading", element("strong", job.name || job.id), stateBadge(job)),
    progressBar(job),
    element(
      "div.heading",
      note(`${whole(job.done)} of ${counted(job.total, "board")}`),
      note(pace(job)),
    ),
  );

const noJobs = () =>
  empty(
    "No jobs yet",
    "Upload a file of boards or start a sweep, here or with ",
    element("code", "tilesweep submit"),
    ".",
  );

export function jobsPage() {
  const [fault, totals, list] = [element("div.stack"), element("div.stack"), element("div.jobs")];
  poll(fault, async () => {
    const [jobs, workers] = await Promise.all([call("GET", "jobs"), call("GET", "workers")]);
    const active = jobs.filter((job) => !job.ended);
    update(
      totals,
      figures(
        ["Active jobs", whole(active.length)],
        ["Boards to go", whole(sum(active, "total") - sum(active, "done"))],
        ["Boards a second", whole(sum(workers, "boards_per_second"))],
        ["Worker cores", whole(sum(workers, "cores"))],
      ),
      !workers.length &&
        notice("waiting", "No worker is running, so jobs wait. Start one with `tilesweep worker`."),
    );
    update(list, jobs.length ? jobs.map(jobEntry) : noJobs());
  });
  const columns = element("div.split", card("Recent jobs", list), newJobCard());
  return [element("h1", "Jobs"), fault, totals, columns];
}
