// Selecting in the grid: by a tile's tick, Shift, a long press or the keyboard. Once it has begun, a click selects.

import { html, icon } from "../dom.js";
import { toast } from "../toast.js";
import { grid, onResults, onTile, shown } from "./results.js";
import { MOST_PICKED, selection, tooMany } from "./selection.js";
import "./selection-bar.js";

const LONG_PRESS_MS = 450;
const photos = new WeakMap();
/** Where a range starts, whether it selects or unselects, and the selection that it is laid over. */
let anchor = null;
let lastRange = null;

const indexOf = (tile) => Number(tile.dataset.index);
const say = (error) => toast(error.message);

function mark(tile) {
  const { active } = selection;
  Object.assign(tile, { role: active ? "checkbox" : null, ariaChecked: active ? selection.has(photos.get(tile)) : null });
}

async function toggle(tile) {
  const selected = !selection.has(photos.get(tile));
  selection.set([photos.get(tile)], selected);
  anchor = selection.active ? { index: indexOf(tile), selected, base: selection.state } : null;
}

/** Another range from the same anchor takes this one's place, so a range can shrink. */
async function extendTo(index) {
  const [from, list, range] = [anchor, shown, (lastRange = {})];
  const [first, last] = [Math.min(from.index, index), Math.max(from.index, index)];
  if (last - first >= MOST_PICKED) throw tooMany();
  const between = await grid.photos(first, last + 1);
  if (range !== lastRange || list !== shown || from !== anchor) return;
  selection.state = from.base;
  selection.set(between, from.selected);
  anchor = selection.active ? from : null;
}

onTile((tile, photo) => {
  photos.set(tile, photo);
  tile.append(html("span", { class: "tick", title: "Select", "aria-hidden": "true" }, icon("tick")));
  mark(tile);
});

selection.addEventListener("change", () => {
  anchor = null;
  grid.element.classList.toggle("selecting", selection.active);
  grid.element.querySelectorAll(".tile").forEach(mark);
});

let press = null;
grid.element.addEventListener("pointerdown", ({ target, pointerType }) => {
  const tile = target.closest(".tile");
  clearTimeout(press?.timer);
  press = tile && pointerType !== "mouse" ? { timer: setTimeout(() => held(tile), LONG_PRESS_MS) } : null;
});

function held(tile) {
  press.held = true;
  (anchor ? extendTo(indexOf(tile)) : toggle(tile)).catch(say);
}

// A browser cancels the pointer when it starts to scroll.
for (const end of ["pointerup", "pointercancel"]) grid.element.addEventListener(end, () => clearTimeout(press?.timer));
for (const menu of ["contextmenu", "dragstart"]) grid.element.addEventListener(menu, (event) => press && event.preventDefault());

grid.element.addEventListener("click", (event) => {
  const tile = event.target.closest(".tile");
  const byEnter = event.detail === 0;
  if (!tile || byEnter || !(selection.active || event.shiftKey || event.target.closest(".tick"))) return;
  event.preventDefault();
  event.stopPropagation();
  tile.focus({ preventScroll: true });
  if (!press?.held) (event.shiftKey && anchor ? extendTo(indexOf(tile)) : toggle(tile)).catch(say);
});

grid.element.addEventListener("keydown", (event) => {
  if (event.key !== " " || !event.target.matches(".tile")) return;
  event.preventDefault();
  (event.shiftKey && anchor ? extendTo(indexOf(event.target)) : toggle(event.target)).catch(say);
});

grid.element.addEventListener("stepped", ({ detail: { from, to, shiftKey } }) => {
  if (!shiftKey) return;
  anchor ??= { index: from, selected: true, base: selection.state };
  extendTo(to).catch(say);
});

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.target.closest("input, textarea, select") || document.querySelector("dialog[open], .sidebar.raised")) return;
  if (event.key === "Escape") selection.clear();
  if (event.key.toLowerCase() !== "a" || !(event.ctrlKey || event.metaKey) || event.shiftKey || !shown?.total) return;
  event.preventDefault();
  selection.takeEveryMatch();
}, { capture: true });

// A selection belongs to one search. It outlasts a new order, and a look at a photo.
let selectedIn = null;
onResults(({ search: { q } }) => {
  anchor = null;
  if (q === selectedIn) return;
  const left = selectedIn === null && history.state && JSON.parse(sessionStorage.getItem("selection"));
  selectedIn = q;
  selection.state = left?.q === q ? left.state : {};
});
window.addEventListener("pagehide", () => sessionStorage.setItem("selection", JSON.stringify({ q: selectedIn, state: selection.state })));
