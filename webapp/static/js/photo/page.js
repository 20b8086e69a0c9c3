// The photo page. Stepping through results replaces the history entry, so Back always leads to the grid.

import { watching } from "../activity.js";
import { get, newestOnly, photoUrl, previewUrl, searchUrl, thumbnailUrl, wasCancelled } from "../api.js";
import { byId, fill, html, isPlainClick, shortcuts } from "../dom.js";
import { capitalised, number } from "../format.js";
import { toast } from "../toast.js";
import { Corrections } from "./corrections.js";
import { explain } from "./fact.js";
import { nameThings } from "./names.js";
import { panel, section } from "./panel.js";
import { boxes, picture } from "./picture.js";

const SWIPE_PX = 60;

const parameters = new URLSearchParams(location.search);
const search = { q: parameters.get("q") ?? "", sort: parameters.get("sort") ?? "" };
const results = searchUrl(search.q, search.sort);
const freshSignal = newestOnly();
const similar = html("div", { class: "squares" });
const similarSection = section("Similar photos", similar);
let id = location.pathname.split("/").at(-1);
let at = /^\d+$/.test(parameters.get("at")) ? Number(parameters.get("at")) : null;
let neighbours = Promise.resolve({});
let drawn;
let lastSection;

function markEvidence(photo, evidence) {
  const things = nameThings(photo.things);
  for (const thing of photo.things) thing.matched = Boolean(evidence?.things.includes(thing.iri));
  // The search may have matched a wider relation, "on" for "rides", or its inverse. Then the pair's own are marked.
  const pairs = (evidence?.relations ?? []).map(([subject, predicate, object]) => {
    const between = photo.relations.filter((relation) => {
      const ends = [relation.subject_id, relation.object_id].map((end) => things.get(end).iri);
      return ends.includes(subject) && ends.includes(object);
    });
    const exact = between.filter(({ name }) => predicate.endsWith(`:${name}`));
    return exact.length ? exact : between;
  });
  for (const relation of photo.relations) relation.matched = pairs.flat().includes(relation);
  return things;
}

function showBoxes(all) {
  byId("show-boxes").ariaPressed = all;
  sessionStorage.setItem("boxes", all ? "all" : "matched");
  document.querySelector(".boxes")?.setAttribute("data-show", sessionStorage.getItem("boxes"));
}

async function fetchNextAhead() {
  const { next } = await neighbours;
  if (next) html("img", { src: previewUrl(next.id) });
}

/** Redrawing removes the button that was used, so the keyboard goes on from that button's section. */
function refocus() {
  if (document.activeElement !== document.body) return;
  const used = [...byId("panel").children].find(({ ariaLabel }) => ariaLabel === lastSection);
  used?.querySelector("button")?.focus({ preventScroll: true });
}

function draw(photo, evidence) {
  const things = markEvidence(photo, evidence);
  if (document.querySelector(".picture")?.dataset.id !== photo.id) fill(byId("easel"), picture(photo, fetchNextAhead));
  fill(document.querySelector(".boxes"), boxes(photo.things, explain));
  showBoxes(sessionStorage.getItem("boxes") === "all");
  fill(byId("panel"), panel(photo, things, evidence, new Corrections(photo, refresh)), similarSection);
  const dialog = document.querySelector("dialog[open]");
  if (dialog) dialog.addEventListener("close", refocus);
  else refocus();
  Object.assign(byId("original"), { href: `/photos/${photo.id}/original`, hidden: photo.missing });
  document.title = `${photo.title || capitalised(photo.caption)} · Triptych`;
}

async function refresh() {
  const signal = freshSignal();
  try {
    const answers = await Promise.all([
      get(`/api/photos/${id}`, {}, signal),
      search.q ? get(`/api/photos/${id}/evidence`, { q: search.q }, signal) : null,
    ]);
    // An ingest changes the library all the time. Redrawing for nothing would close what the user has opened.
    const state = JSON.stringify(answers);
    if (state !== drawn) draw(...answers);
    drawn = state;
  } catch (error) {
    if (wasCancelled(error)) return;
    drawn = null;
    fill(byId("panel"), html("section", {}, html("p", { class: "notice error", role: "alert" }, error.message)));
  }
}

async function findSimilar(of) {
  const { results: photos } = await get(`/api/photos/${of}/similar`, { limit: 12 }).catch(() => ({ results: [] }));
  if (of !== id) return;
  similarSection.hidden = !photos.length;
  fill(similar, photos.map((photo) =>
    html("a", { href: photoUrl(photo.id) }, html("img", { src: thumbnailUrl(photo.id), loading: "lazy", alt: photo.description || photo.caption }))));
}

/** Looks a little either way, since a correction or an ingest may have moved the photo in the list. */
async function findNeighbours() {
  const offset = Math.max(0, at - 10);
  const found = await get("/api/search", { ...search, offset, limit: 21 });
  const index = found.results.findIndex((photo) => photo.id === id);
  const entry = (position) => found.results[position] && { id: found.results[position].id, at: offset + position };
  const here = index < 0 ? at - offset : index;
  const around = { previous: entry(here - 1), next: entry(index < 0 ? here : here + 1) };
  for (const [name, photo] of Object.entries(around)) Object.assign(byId(name), { hidden: false, disabled: !photo });
  byId("position").textContent = offset + here < found.total ? `${number(offset + here + 1)} of ${number(found.total)}` : "Look-alike";
  return around;
}

function show() {
  refresh();
  findSimilar(id);
  if (at === null) return;
  sessionStorage.setItem("viewed", JSON.stringify({ search: results, at }));
  neighbours = findNeighbours().catch((error) => toast(error.message) ?? {});
}

async function step(direction) {
  const asked = neighbours;
  const photo = (await asked)[direction];
  if (asked !== neighbours) return step(direction);
  if (!photo) return;
  ({ id, at } = photo);
  lastSection = undefined;
  history.replaceState(null, "", photoUrl(id, { ...search, at }));
  window.scrollTo(0, 0);
  show();
}

function leave() {
  const { pathname, searchParams: before } = new URL(document.referrer || location);
  const cameFromResults = pathname === "/" && searchUrl(before.get("q")?.trim(), before.get("sort")) === results;
  if (cameFromResults && history.length > 1) history.back();
  else location.assign(results);
}

const toggleBoxes = () => showBoxes(byId("show-boxes").ariaPressed !== "true");
let touchStart;

byId("back").href = results;
byId("back").addEventListener("click", (event) => {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  leave();
});
byId("panel").addEventListener("focusin", ({ target }) => (lastSection = target.closest("section").ariaLabel));
byId("show-boxes").addEventListener("click", toggleBoxes);
for (const direction of ["previous", "next"]) byId(direction).addEventListener("click", () => step(direction));
byId("easel").addEventListener("touchstart", ({ touches }) => (touchStart = touches.length === 1 && touches[0]), { passive: true });
byId("easel").addEventListener("touchend", ({ changedTouches: [end] }) => {
  const [across, down] = [end.clientX - touchStart.clientX, end.clientY - touchStart.clientY];
  const zoomed = window.visualViewport.scale > 1;
  if (!zoomed && Math.abs(across) > Math.max(SWIPE_PX, 2 * Math.abs(down))) step(across < 0 ? "next" : "previous");
});
shortcuts({ ArrowLeft: () => step("previous"), ArrowRight: () => step("next"), Escape: leave, b: toggleBoxes, B: toggleBoxes });
document.addEventListener("librarychange", refresh);
watching.then(show);
