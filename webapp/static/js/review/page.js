// The review page: each relation that a search matches, to be confirmed or rejected with one key.

import { get, searchUrl, send } from "../api.js";
import { byId, fill, html, shortcuts } from "../dom.js";
import { capitalised, number, percent } from "../format.js";
import { arrangeLabels } from "../photo/labels.js";
import { boxStyle, picture } from "../photo/picture.js";
import { toast } from "../toast.js";
import { Queue } from "./queue.js";

const ACTIONS = { confirm: "add-relation", reject: "reject-relation" };

const parameters = new URLSearchParams(location.search);
const [q, sort] = [parameters.get("q") ?? "", parameters.get("sort") ?? ""];
const resizes = new ResizeObserver(([{ target }]) => arrangeLabels(target));
/** Each has the `relation`, the `verdict`, and the id of the `correction` that was made, unless it was skipped. */
const answers = [];
let queue;
let current = null;
let busy = false;

function drawRelation({ photo: id, frame, width, height, subject, predicate, object, score, place }) {
  const description = `${subject.label} ${predicate} ${object.label}`;
  if (document.querySelector(".picture")?.dataset.id !== id) fill(byId("easel"), picture({ id, frame, width, height, description }));
  const box = ({ label, box: sides }, role) => sides && html("div", { class: `box ${role}`, style: boxStyle(sides) }, html("span", {}, label));
  resizes.disconnect();
  resizes.observe(fill(document.querySelector(".boxes"), box(object, "object"), box(subject, "subject")));
  fill(byId("question"), capitalised(subject.label), " ", html("em", {}, predicate), ` ${object.label}?`,
    html("span", { class: "count", title: "The model's score" }, percent(score)));
  byId("position").textContent = `Photo ${number(place.photo + 1)} of ${number(queue.photos.length)}`;
}

function drawMessage(heading, text, ...more) {
  resizes.disconnect();
  fill(byId("easel"), html("div", { class: "blank" }, html("h2", {}, heading), html("p", {}, text), more));
  fill(byId("question"));
  fill(byId("position"));
}

function drawEnd() {
  const told = Object.entries({ confirm: "confirmed", reject: "rejected", skip: "skipped" })
    .map(([verdict, word]) => `${number(answers.filter((answer) => answer.verdict === verdict).length)} ${word}`);
  const back = html("a", { class: "button", href: byId("back").href }, "Back to the results");
  if (answers.length) drawMessage("That was the last one", `${told.join(", ")}.`, back);
  else drawMessage("Nothing to review", "The matches have no relation that you have not confirmed. Search for one, such as “person riding a horse”.", back);
}

function show(relation) {
  current = relation;
  byId("answers").hidden = !relation;
  byId("undo").disabled = !answers.length;
  if (relation) drawRelation(relation);
  else drawEnd();
}

/** One step at a time: a key that is pressed meanwhile would answer for a relation that the user has not seen. */
async function step(work) {
  if (busy) return;
  busy = true;
  await work().catch((error) => toast(error.message));
  busy = false;
}

const answer = (verdict) => current && step(async () => {
  const { photo, subject, name, object, place } = current;
  const next = await queue.from({ ...place, relation: place.relation + 1 });
  const request = { action: ACTIONS[verdict], subject: subject.id, predicate: name, object: object.id };
  const correction = request.action && (await send("POST", `/api/photos/${photo}/corrections?wait=false`, request)).id;
  answers.push({ relation: current, verdict, correction });
  show(next);
});

const undo = () => answers.length && step(async () => {
  const { relation, correction } = answers.at(-1);
  const unlessGone = (error) => error.status === 404 || Promise.reject(error);
  if (correction) await send("DELETE", `/api/corrections/${correction}?wait=false`).catch(unlessGone);
  answers.pop();
  show(relation);
});

async function begin() {
  const { tree } = await get("/api/search", { q, limit: 0 });
  const { photos } = await send("POST", "/api/review", { search: tree, sort: sort || "relevance" });
  queue = new Queue(tree, photos);
  show(await queue.from({ photo: 0, relation: 0 }));
}

const [confirm, reject, skip] = ["confirm", "reject", "skip"].map((verdict) => () => answer(verdict));
for (const [id, act] of Object.entries({ confirm, reject, skip, undo })) byId(id).addEventListener("click", act);
byId("back").href = searchUrl(q, sort);
// A key that is held down must not answer for one photo after another.
document.addEventListener("keydown", (event) => event.repeat && /^[ynu]$|^Enter$/i.test(event.key) && !event.target.closest("input") && event.preventDefault(), { capture: true });
shortcuts({ y: confirm, Y: confirm, n: reject, N: reject, ArrowRight: skip, u: undo, U: undo, Escape: () => byId("back").click() });
begin().catch((error) => drawMessage("This search cannot be reviewed", error.message));
