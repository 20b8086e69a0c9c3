// Watches the library: shows an ingest's progress, and sends "librarychange" whenever something new is published.

import { request, send } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { duration, number } from "./format.js";
import { signIn } from "./sign-in.js";
import { toast } from "./toast.js";

const TASKS = { scan: "Looking for photos", ingest: "Reading photos", compare: "Looking for duplicates", reason: "Applying your rules" };
const BUSY_MS = 1000;
const IDLE_MS = 2500;

const bar = html("progress", { "aria-label": "Progress" });
let revision;
let lastNews;
let timer;

function working({ task, done, total, rate }) {
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
  const count = total ? `${number(done)} of ${number(total)}` : "";
  const left = total > done && rate && `about ${duration(Math.max(1, (total - done) / rate))} left`;
  return [html("strong", {}, TASKS[task] ?? "Updating the library"), bar, html("span", { class: "count" }, count, left && ` · ${left}`)];
}

function describe({ signedOut, progress, problem, config_changed: waiting }) {
  if (signedOut) return ["This browser is signed out.", html("button", { type: "button", class: "link", onclick: () => signIn().then(poll) }, "Sign in again")];
  if (progress) return working(progress);
  if (problem) return [html("strong", {}, "A file of yours was not applied."), html("span", { class: "soft" }, problem.message)];
  if (!waiting) return [];
  const apply = () => send("POST", "/api/reason").then(poll, (error) => toast(error.message));
  return ["Your rules or ontology have changed.", html("button", { type: "button", class: "link", onclick: apply }, "Apply them now")];
}

async function poll() {
  clearTimeout(timer);
  const state = await request("/api/progress", { background: true })
    .then((response) => response.json())
    .catch((error) => (error.status === 401 ? { signedOut: true, revision } : null));
  const news = JSON.stringify(state);
  if (state && news !== lastNews) {
    byId("activity").hidden = !fill(byId("activity"), describe(state)).hasChildNodes();
    document.body.classList.toggle("ingesting", ["scan", "ingest", "update"].includes(state.progress?.task));
    if (revision !== undefined && state.revision !== revision) document.dispatchEvent(new Event("librarychange"));
    [revision, lastNews] = [state.revision, news];
  }
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(poll, state?.progress ? BUSY_MS : IDLE_MS);
}

document.addEventListener("visibilitychange", () => document.hidden || poll());

/** A page that fetches after this misses no change. */
export const watching = poll();
