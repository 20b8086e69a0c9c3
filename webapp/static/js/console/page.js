// The SPARQL console. Cancelling drops the connection, upon which the server ends the query's process.

import { get, newestOnly, request, url, wasCancelled } from "../api.js";
import { byId, fill, html, icon, isPlainClick } from "../dom.js";
import { Editor } from "../editor/editor.js";
import { counted, duration } from "../format.js";
import { toast } from "../toast.js";
import { gallery, photosIn, table, turtle } from "./results.js";

const ROW_DOWNLOADS = { spreadsheet: "Spreadsheet", json: "JSON", xml: "XML" };
const TRIPLE_DOWNLOADS = { turtle: "Turtle", jsonld: "JSON-LD", rdfxml: "RDF/XML" };
const LONGEST_ADDRESS = 8000;

const editor = new Editor(byId("query"), run);
const examples = [...document.querySelectorAll("[data-query]")];
const vocabulary = get("/api/sparql/terms").catch(() => ({ prefixes: {} }));
const freshSignal = newestOnly();
let preferredView = "Photos";

function post(query, parameters, signal) {
  const headers = { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" };
  return request(url("/sparql", parameters), { method: "POST", headers, body: query, signal });
}

async function download(query, format) {
  try {
    const response = await post(query, { download: format });
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: response.headers.get("Content-Disposition").split("=")[1] }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toast(error.message);
  }
}

function downloadButtons(query, formats) {
  return html("div", { class: "row push downloads", role: "group", "aria-label": "Download" }, Object.entries(formats).map(([format, label]) =>
    html("button", { type: "button", class: "button quiet small", onclick: () => download(query, format) }, icon("download"), label)));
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

function present(query, response, body, prefixes) {
  const rows = Number(response.headers.get("Triptych-Rows"));
  const title = (text) => html("h2", {}, text);
  if (response.headers.has("Triptych-Cut")) {
    byId("cut").textContent = `The result was cut at ${counted(rows, "row")}, and so are its downloads. Page through it with LIMIT and OFFSET.`;
  }
  if (!response.headers.get("Content-Type").includes("json")) {
    fill(byId("answer"), turtle(body));
    return [title(counted(rows, "triple")), downloadButtons(query, TRIPLE_DOWNLOADS)];
  }
  const answer = JSON.parse(body);
  if ("boolean" in answer) return title(answer.boolean ? "Yes" : "No");
  const photos = photosIn(answer);
  const views = { ...(photos.length && { Photos: () => gallery(photos) }), Table: () => table(answer, prefixes) };
  return [title(counted(rows, "row")), viewSwitch(views), downloadButtons(query, ROW_DOWNLOADS)];
}

function setRunning(running, status) {
  byId("cancel").hidden = !running;
  byId("answer").ariaBusy = running;
  byId("status").textContent = status;
}

function remember(query) {
  if (history.state?.query === query) return;
  const address = url("/console", { query });
  history[history.state ? "pushState" : "replaceState"]({ query }, "", address.length < LONGEST_ADDRESS ? address : "/console");
}

async function run() {
  const [query, signal, started] = [editor.text, freshSignal(), performance.now()];
  const clear = () => ["problem", "cut", "outcome", "answer"].forEach((id) => fill(byId(id)));
  remember(query);
  examples.forEach((example) => (example.ariaCurrent = example.dataset.query === query ? "true" : null));
  setRunning(true, "Running…");
  try {
    const response = await post(query, {}, signal);
    const [body, { prefixes }] = await Promise.all([response.text(), vocabulary]);
    clear();
    fill(byId("outcome"), present(query, response, body, prefixes));
    setRunning(false, `Took ${duration((performance.now() - started) / 1000)}`);
  } catch (error) {
    if (wasCancelled(error)) return;
    clear();
    setRunning(false, "");
    byId("problem").textContent = error.message;
    if (error.line) editor.pointAt(error.line, error.column);
  }
}

function open(query) {
  editor.text = query;
  run();
}

byId("run").addEventListener("click", run);
byId("cancel").addEventListener("click", () => {
  freshSignal();
  setRunning(false, "Cancelled");
});
for (const example of examples) {
  example.addEventListener("click", (event) => {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    // Keeps what the user was writing one Back away.
    remember(editor.text);
    open(example.dataset.query);
  });
}
window.addEventListener("popstate", ({ state }) => state && open(state.query));
if (history.state) open(history.state.query);
else if (byId("run").dataset.atOnce) run();
