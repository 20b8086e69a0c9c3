// The SPARQL console. Cancelling drops the connection, upon which the server ends the query's process.

import { get, newestOnly, request, url, wasCancelled } from "../api.js";
import { byId, fill, html, icon, isPlainClick } from "../dom.js";
import { SparqlEditor } from "../editor/editor.js";
import { counted, duration } from "../format.js";
import { toast } from "../toast.js";
import { beginEntry, currentEntry, enter, keepDraft, latestDraft, markAnswered } from "./history.js";
import { gallery, photosIn, table, turtle } from "./results.js";

const ROW_DOWNLOADS = { spreadsheet: "Spreadsheet", json: "JSON", xml: "XML" };
const TRIPLE_DOWNLOADS = { turtle: "Turtle", jsonld: "JSON-LD", rdfxml: "RDF/XML" };

const editor = new SparqlEditor(byId("query"), runText);
const examples = [...document.querySelectorAll("[data-query]")];
const vocabulary = get("/api/sparql/terms").catch(() => ({ prefixes: {} }));
const freshSignal = newestOnly();
let preferredView = "Photos";

/** The server keeps the result, so that a download is of the rows that are shown. */
function post(query, signal) {
  const headers = { "Content-Type": "application/sparql-query" };
  return request(url("/sparql", { keep: true }), { method: "POST", headers, body: query, signal });
}

async function download(result, format) {
  try {
    const response = await request(url(`/sparql/results/${result}`, { download: format }));
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: response.headers.get("Content-Disposition").split("=")[1] }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toast(error.message);
  }
}

function downloadButtons(result, formats) {
  return html("div", { class: "row push downloads", role: "group", "aria-label": "Download" }, Object.entries(formats).map(([format, label]) =>
    html("button", { type: "button", class: "button quiet small", onclick: () => download(result, format) }, icon("download"), label)));
}

function viewSwitch(views) {
  const buttons = Object.keys(views).map((name) => html("button", { type: "button", onclick: () => choose((preferredView = name)) }, name));
  function choose(name) {
    buttons.forEach((button) => (button.ariaPressed = button.textContent === name));
    fill(byId("answer"), views[name]());
  }
  choose(preferredView in views ? preferredView : "Table");
  return buttons.length > 1 && html("div", { class: "segments", role: "group", "aria-label": "View" }, buttons);
}

function present(response, body, prefixes) {
  const result = response.headers.get("Triptych-Result");
  const rows = Number(response.headers.get("Triptych-Rows"));
  const title = (text) => html("h2", {}, text);
  byId("hints").textContent = JSON.parse(response.headers.get("Triptych-Hints"))?.join("\n");
  if (response.headers.has("Triptych-Cut")) {
    byId("cut").textContent = `The result was cut at ${counted(rows, "row")}, and so are its downloads. Page through it with LIMIT and OFFSET.`;
  }
  if (!response.headers.get("Content-Type").includes("json")) {
    fill(byId("answer"), turtle(body));
    return [title(counted(rows, "triple")), downloadButtons(result, TRIPLE_DOWNLOADS)];
  }
  const answer = JSON.parse(body);
  if ("boolean" in answer) return title(answer.boolean ? "Yes" : "No");
  const photos = photosIn(answer);
  const views = { ...(photos.length && { Photos: () => gallery(photos) }), Table: () => table(answer, prefixes) };
  return [title(counted(rows, "row")), viewSwitch(views), downloadButtons(result, ROW_DOWNLOADS)];
}

/** While a query runs, the last one's rows are dimmed and cannot be used. */
function setRunning(running, status) {
  byId("cancel").hidden = !running;
  for (const id of ["outcome", "answer"]) Object.assign(byId(id), { ariaBusy: running, inert: running });
  byId("status").textContent = status;
}

/** Ends any running query, and takes away what the last one showed. */
function clear(status) {
  freshSignal();
  setRunning(false, status);
  for (const id of ["problem", "hints", "cut", "outcome", "answer"]) fill(byId(id));
}

async function run(query) {
  const [signal, started] = [freshSignal(), performance.now()];
  examples.forEach((example) => (example.ariaCurrent = example.dataset.query === query ? "true" : null));
  setRunning(true, "Running…");
  try {
    const response = await post(query, signal);
    const [body, { prefixes }] = await Promise.all([response.text(), vocabulary]);
    signal.throwIfAborted();
    clear(`Took ${duration((performance.now() - started) / 1000)}`);
    markAnswered(true);
    fill(byId("outcome"), present(response, body, prefixes));
  } catch (error) {
    if (wasCancelled(error)) return;
    clear("");
    byId("problem").textContent = error.message;
    if (error.line && editor.text === query) editor.pointAt(error.line, error.column);
  }
}

function runText() {
  enter(editor.text);
  run(editor.text);
}

function showEntry() {
  const { query, answered, draft } = currentEntry();
  editor.text = draft ?? query;
  clear("");
  if (answered) run(query);
}

function begin() {
  beginEntry(editor.text);
  const draft = !location.search && latestDraft();
  if (draft) keepDraft((editor.text = draft));
  else if (byId("run").dataset.atOnce) runText();
}

byId("query").addEventListener("input", () => keepDraft(editor.text));
byId("run").addEventListener("click", runText);
byId("cancel").addEventListener("click", () => {
  markAnswered(false);
  clear("Cancelled");
  byId("run").focus();
});
for (const example of examples) {
  example.addEventListener("click", (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    editor.text = example.dataset.query;
    runText();
  });
}
window.addEventListener("popstate", ({ state }) => state && showEntry());
if (history.state) showEntry();
else begin();
