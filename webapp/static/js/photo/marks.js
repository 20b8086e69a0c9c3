// On a photo's page: the heart, the photo's albums and its stack, and hiding it.

import { addToAlbum, albumQuery } from "../albums/dialogs.js";
import { get, newestOnly, searchUrl, send, wasCancelled } from "../api.js";
import { byId, fill, html, icon, shortcuts } from "../dom.js";
import { toast } from "../toast.js";

const freshSignal = newestOnly();
let current = null;
let drawn;

export const marksSection = html("section", { class: "stack", "aria-label": "Albums" });

const say = (error) => wasCancelled(error) || toast(error.message);
const button = (symbol, label, onclick) => html("button", { type: "button", class: "button small", onclick }, icon(symbol), label);

async function toggle(name) {
  if (!current) return;
  const [{ id }, on] = [current, !current[name]];
  // Shown at once, since a large library takes a moment to publish it.
  draw({ ...current, [name]: on });
  await send("POST", `/api/marks/${name}`, { photos: [id], on }).catch(say);
  if (current?.id === id) showMarks(id);
}

function add() {
  const { id } = current;
  addToAlbum({ body: { photos: [id] }, count: 1, done: () => current?.id === id && showMarks(id) }).catch(say);
}

function draw(marks) {
  current = marks;
  if (drawn === JSON.stringify(marks)) return;
  drawn = JSON.stringify(marks);
  const { id, favourite, hidden, unstacked, albums, stack } = marks;
  const focused = [...marksSection.querySelectorAll("button")].indexOf(document.activeElement);
  byId("favourite").ariaPressed = favourite;
  fill(marksSection,
    hidden && html("p", { class: "notice" }, "This photo is hidden, so searches leave it out."),
    albums.length > 0 && html("div", { class: "row" }, albums.map((name) => html("a", { class: "chip plain", href: searchUrl(albumQuery(name)) }, icon("albums"), name))),
    html("div", { class: "row" },
      button("plus", "Add to an album", add),
      button(hidden ? "show" : "hide", hidden ? "Unhide" : "Hide", () => toggle("hidden")),
      unstacked && button("stack", "Stack again", () => toggle("unstacked")),
      stack.length > 0 && html("a", { class: "button small", href: searchUrl(`stack:${id}`) }, icon("stack"), `Stack of ${stack.length}`)));
  marksSection.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

export function showMarks(id) {
  if (current?.id !== id) current = null;
  get(`/api/photos/${id}/marks`, {}, freshSignal()).then((marks) => draw({ id, ...marks }), () => {});
}

byId("favourite").addEventListener("click", () => toggle("favourite"));
shortcuts({ f: () => toggle("favourite"), F: () => toggle("favourite") });
