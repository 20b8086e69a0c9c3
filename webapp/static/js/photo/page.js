// The photo page. It moves between results and to similar photos without loading again.

import { watching } from "../activity.js";
import { get, isCollection, newestOnly, photoUrl, previewUrl, thumbnailUrl, wasCancelled } from "../api.js";
import { byId, fill, html, isPlainClick, shortcuts } from "../dom.js";
import { capitalised, counted, number } from "../format.js";
import { toast } from "../toast.js";
import { Corrections } from "./corrections.js";
import { explain } from "./fact.js";
import { marksSection, showMarks } from "./marks.js";
import { nameThings } from "./names.js";
import { panel, section } from "./panel.js";
import { drawBoxes, picture } from "./picture.js";
import { drawText, markText } from "./text.js";
import { drawFrames, player, togglePlaying } from "./player.js";
import { branchTo, leave, results, search, stepTo } from "./trail.js";

const SWIPE_PX = 60;
const LOOK_AGAIN_MS = 3000;

const freshSignal = newestOnly();
const freshLocation = newestOnly();
const similar = html("div", { class: "squares" });
const similarSection = section("Similar photos", similar);
let id;
let frame;
/** The photo's position in the results, or null if it was not opened from them. */
let at;
let wasMatch;
let lookAgain;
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
  if (next) html("img", { src: previewUrl(next.id, next.frame) });
}

/** Redrawing removes the button that was used, so the keyboard goes on from that button's section. */
function refocus() {
  if (document.activeElement !== document.body) return;
  const used = [...byId("panel").children].find(({ ariaLabel }) => ariaLabel === lastSection);
  used?.querySelector("button")?.focus({ preventScroll: true });
}

/** Returns whether it was drawn anew, as it is when the file has come or gone, or the large picture failed. */
function drawPicture(photo) {
  const state = JSON.stringify([photo.id, photo.frame, photo.playback, photo.missing, photo.width, photo.height]);
  if (document.querySelector(".picture:not(.failed)")?.dataset.state === state) return false;
  fill(byId("easel"), picture(photo, fetchNextAhead)).firstChild.dataset.state = state;
  byId("easel").firstChild.append(...(player(photo) ?? []));
  drawFrames(photo, showFrame);
  return true;
}

function draw(photo, evidence) {
  const things = markEvidence(photo, evidence);
  drawBoxes(photo.things, explain);
  markText(photo, evidence);
  drawText(photo);
  showBoxes(sessionStorage.getItem("boxes") === "all");
  fill(byId("panel"), panel(photo, things, evidence, new Corrections(photo, update)), marksSection, similarSection);
  const dialog = document.querySelector("dialog[open]");
  if (dialog) dialog.addEventListener("close", refocus);
  else refocus();
  Object.assign(byId("original"), { href: `/photos/${photo.id}/original`, hidden: photo.missing });
  document.title = `${photo.title || capitalised(photo.caption)} · Triptych`;
}

async function refresh() {
  const signal = freshSignal();
  clearTimeout(lookAgain);
  try {
    const answers = await Promise.all([
      get(`/api/photos/${id}`, { frame: frame ?? 0 }, signal),
      search.q ? get(`/api/photos/${id}/evidence`, { q: search.q, frame }, signal) : null,
    ]);
    // An address that names no frame of a video opens on the one that the search found.
    if (frame === null && answers[1]?.frame) return showFrame(answers[1].frame);
    // An ingest changes the library all the time. Redrawing for nothing would close what the user has opened.
    const state = JSON.stringify(answers);
    if (drawPicture(answers[0]) || state !== drawn) draw(...answers);
    drawn = state;
    // Plugging a drive in changes nothing in the library, so no event tells of it.
    if (answers[0].missing) lookAgain = setTimeout(refresh, LOOK_AGAIN_MS);
  } catch (error) {
    if (wasCancelled(error)) return;
    drawn = null;
    fill(byId("panel"), html("section", {}, html("p", { class: "notice error", role: "alert" }, error.message)));
  }
}

async function findSimilar(of) {
  const { results: photos } = await get(`/api/photos/${of}/similar`, { limit: 12, frame }).catch(() => ({ results: [] }));
  if (of !== id) return;
  similarSection.hidden = !photos.length;
  fill(similar, photos.map((photo) =>
    html("a", { href: photoUrl(photo.id, { ...search, frame: photo.frame }), onclick: openSimilar }, html("img", { src: thumbnailUrl(photo.id, photo.frame), loading: "lazy", alt: photo.description || photo.caption }))));
}

function openSimilar(event) {
  if (!isPlainClick(event)) return;
  event.preventDefault();
  branchTo(event.currentTarget.href);
  show();
}

/** Looks a little either way, since a correction or an ingest may have moved the photo in the list, or out of it. */
async function findNeighbours(signal) {
  const offset = Math.max(0, at - 10);
  const found = await get("/api/search", { ...search, offset, limit: 21, stacks: true }, signal);
  const [listed, { total }] = [found.results.filter(({ match }) => match || !isCollection(found)), found.folded ?? found];
  const index = listed.findIndex((photo) => photo.id === id);
  wasMatch ||= listed[index]?.match;
  const gone = index < 0 || (wasMatch && !listed[index].match);
  if (!gone) at = offset + index;
  const others = listed.map((photo, position) => ({ id: photo.id, frame: photo.frame, at: offset + position })).filter((photo) => photo.id !== id);
  const around = { previous: others[at - offset - 1], next: others[at - offset] };
  for (const [name, photo] of Object.entries(around)) Object.assign(byId(name), { hidden: false, disabled: !photo });
  const position = at < total ? `${number(at + 1)} of ${number(total)}` : "Look-alike";
  byId("position").textContent = gone ? counted(found.total, "match", "matches") : position;
  sessionStorage.setItem("viewed", JSON.stringify({ search: results, at }));
  return around;
}

function locate() {
  const signal = freshLocation();
  const failed = (error) => {
    if (!wasCancelled(error)) toast(error.message);
    return {};
  };
  neighbours = at === null ? Promise.resolve({}) : findNeighbours(signal).catch(failed);
  if (at !== null) return;
  byId("previous").hidden = byId("next").hidden = true;
  byId("position").textContent = "";
}

/** After a change to the library. */
function update() {
  locate();
  showMarks(id);
  return refresh();
}

/** Shows the photo that the address names. */
function show() {
  const position = new URLSearchParams(location.search).get("at");
  id = location.pathname.split("/").at(-1);
  frame = new URLSearchParams(location.search).get("frame");
  at = /^\d+$/.test(position) ? Number(position) : null;
  wasMatch = lastSection = undefined;
  window.scrollTo(0, 0);
  update();
  findSimilar(id);
}

function showFrame(chosen) {
  frame = chosen;
  stepTo(photoUrl(id, { ...search, at, frame }));
  delete byId("easel").firstChild.dataset.state; // Choosing the frame that is playing goes back to its picture.
  refresh();
  findSimilar(id);
}

async function step(direction) {
  const asked = neighbours;
  const photo = (await asked)[direction];
  if (asked !== neighbours) return step(direction);
  if (!photo) return;
  stepTo(photoUrl(photo.id, { ...search, at: photo.at, frame: photo.frame }));
  show();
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
shortcuts({ ArrowLeft: () => step("previous"), ArrowRight: () => step("next"), Escape: leave, b: toggleBoxes, B: toggleBoxes, k: togglePlaying, K: togglePlaying });
document.addEventListener("librarychange", update);
window.addEventListener("focus", () => document.querySelector(".picture.failed") && refresh());
window.addEventListener("popstate", show);
watching.then(show);
