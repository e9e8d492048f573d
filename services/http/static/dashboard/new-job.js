// Starts a job from a file or as a sweep.

import { element, update } from "../components/dom.js";
import { percent } from "../components/format.js";
import { card, note } from "../components/layout.js";
import { address, call, jobPath } from "./api.js";
import { field, fieldRow, form, goalField, input, shapeField, timeLimitField } from "./forms.js";
import { notesOfJob } from "./job.js";

function visit(job) {
  notesOfJob.set(job.id, job.notes);
  location.hash = `/${jobPath(job.id)}`;
}

const tick = (label, name) =>
  element("label.check", element("input", { type: "checkbox", name, value: "true" }), label);

function choice(label, name, meanings) {
  const options = Object.entries({ "": "as the file suggests", ...meanings });
  return field(
    label,
    element(
      "select",
      { name },
      options.map(([value, text]) => element("option", { value }, text)),
    ),
  );
}

const moreOptions = (...fields) =>
  element(
    "details",
    element("summary", "More options"),
    element(
      "div.stack",
      fields,
      timeLimitField(),
      tick("Label every best first move", "best_moves"),
      tick("Keep statistics only, and no rows", "stats_only"),
    ),
  );

function fileForm() {
  async function upload({ file, ...options }, say) {
    const onProgress = (share) => say(share < 1 ? `Uploading, ${percent(share)}` : "Reading…");
    visit(
      await call("POST", address("jobs", { name: file.name, ...options }), { file, onProgress }),
    );
  }
  const chosen = element("strong", "Choose a file, or drop it here");
  const picker = element("input", {
    type: "file",
    name: "file",
    required: true,
    "aria-label": "File of boards",
    onchange: () => update(chosen, picker.files[0]?.name ?? "Choose a file"),
  });
  return form(
    "Solve the file",
    upload,
    element("div.drop", chosen, note("Text, CSV, JSON, Parquet or NumPy"), picker),
    fieldRow(goalField(), shapeField()),
    moreOptions(
      choice("The numbers are", "order", {
        "tile-at-cell": "the tile at each cell",
        "cell-of-tile": "the cell of each tile",
      }),
      choice("The first row is", "header", { true: "a header", false: "a board" }),
    ),
  );
}

function sweepForm() {
  async function start({ random, seed, ...options }) {
    const sweep = random ? { random, seed: seed || 0 } : { all: true };
    visit(await call("POST", address("jobs", options), { json: { sweep } }));
  }
  return form(
    "Start the sweep",
    start,
    fieldRow(
      input("Random boards", "random", {
        type: "number",
        min: 1,
        value: 100000,
        placeholder: "all",
      }),
      input("Seed", "seed", { type: "number", min: 0, placeholder: 0 }),
    ),
    fieldRow(goalField(), input("Shape", "shape", { value: "4x4", required: true })),
    moreOptions(),
  );
}

export function newJobCard() {
  const slot = element("div", fileForm());
  const source = (label, node) =>
    element(
      "label",
      element("input", {
        type: "radio",
        name: "source",
        checked: node === slot.firstChild,
        onchange: () => slot.replaceChildren(node),
      }),
      label,
    );
  const choices = [source("File", slot.firstChild), source("Sweep", sweepForm())];
  return card(
    "New job",
    element("div.choices", { role: "radiogroup", "aria-label": "Source" }, choices),
    slot,
  );
}
