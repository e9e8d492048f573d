// Shows the page that the address names: #/jobs, #/jobs/ID, #/solve?board=... or #/workers.

import { element } from "../components/dom.js";
import { card, note } from "../components/layout.js";
import { call, setToken } from "./api.js";
import { form, input } from "./forms.js";
import { jobPage } from "./job.js";
import { jobsPage } from "./jobs.js";
import { solvePage } from "./solve.js";
import { workersPage } from "./workers.js";

const PAGES = new Map([
  ["jobs", (id) => (id ? jobPage(id) : jobsPage())],
  ["solve", solvePage],
  ["workers", workersPage],
]);

const main = document.querySelector("main");

function route() {
  const [path, query] = location.hash.split("?");
  const [, asked, id] = path.split("/");
  const name = PAGES.has(asked) ? asked : "jobs";
  document.querySelector("dialog")?.close();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · tilesweep`;
  }
  main.replaceChildren(element("div.stack", PAGES.get(name)(id, new URLSearchParams(query))));
}

function askForToken() {
  if (main.querySelector(".sign-in")) return;
  async function signIn({ token }) {
    setToken(token.trim());
    await call("GET", "workers");
    route();
  }
  const secret = input("Token", "token", { type: "password", required: true, pattern: "[ -~]+" });
  const hint = note(
    "The value of ",
    element("code", "TILESWEEP_API_TOKEN"),
    ". It stays in this tab.",
  );
  main.replaceChildren(
    element(
      "div.sign-in",
      card("This service needs its token", hint, form("Sign in", signIn, secret)),
    ),
  );
  main.querySelector("input").focus();
}

addEventListener("unauthorized", askForToken);
addEventListener("hashchange", () => {
  route();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
route();
