// Putting an album in order: by dragging photos, or by selecting them and then pointing at their new place.

import { send } from "../api.js";
import { ask } from "../dialog.js";
import { html } from "../dom.js";
import { counted } from "../format.js";
import { toast } from "../toast.js";
import { grid, refresh, shown } from "./results.js";
import { selection } from "./selection.js";
import { addAction } from "./selection-bar.js";

/** What is being dragged, and what waits for a place to be pointed at. */
let dragged = null;
let placing = null;

const canReorder = ({ album, in_own_order: ordered, search }) => Boolean(album) && !album.search && ordered && !search.sort;
const matchAt = (event) => event.target.closest('.tile[data-match="true"]');

async function move(body, place) {
  await send("POST", `/api/albums/${shown.album.id}/move`, { ...body, ...place, keep_order: true });
  selection.clear();
  await refresh();
}

function showDrop(tile, side) {
  grid.element.querySelector("[data-drop]")?.removeAttribute("data-drop");
  tile?.setAttribute("data-drop", side);
}

grid.element.addEventListener("dragstart", (event) => {
  const tile = canReorder(shown) && !event.defaultPrevented && matchAt(event);
  dragged = tile && (tile.ariaChecked === "true" ? selection.body : { photos: [tile.dataset.id] });
  if (dragged) event.dataTransfer.effectAllowed = "move";
});
grid.element.addEventListener("dragover", (event) => {
  const tile = dragged && matchAt(event);
  if (!tile) return;
  event.preventDefault();
  const { left, width } = tile.getBoundingClientRect();
  showDrop(tile, event.clientX < left + width / 2 ? "before" : "after");
});
grid.element.addEventListener("drop", (event) => {
  const tile = dragged && matchAt(event);
  if (!tile?.dataset.drop) return;
  event.preventDefault();
  move(dragged, { [tile.dataset.drop]: tile.dataset.id }).catch((error) => toast(error.message));
});
grid.element.addEventListener("dragend", () => showDrop((dragged = null)));

function awaitPlace(body) {
  placing = body;
  grid.element.classList.toggle("placing", Boolean(body));
}

grid.element.addEventListener("click", (event) => {
  const tile = placing && matchAt(event);
  if (!tile) return;
  event.preventDefault();
  event.stopPropagation();
  move(placing, { before: tile.dataset.id }).catch((error) => toast(error.message));
}, { capture: true });
selection.addEventListener("change", () => awaitPlace(null));

function askWhere({ body, count }) {
  const choice = (value, label) => html("label", { class: "row" }, html("input", { type: "radio", name: "where", value, checked: value === "before" }), label);
  ask({
    title: `Move ${counted(count, "photo")}`,
    body: html("div", { class: "stack" }, choice("before", "Before a photo that I pick"), choice("start", "To the start"), choice("end", "To the end")),
    action: "Move",
    async submit({ where }) {
      if (where === "start") return move(body, {});
      if (where === "end") return move(body, { after: (await grid.photos(shown.total - 1, shown.total))[0].id });
      awaitPlace(body);
      toast("Pick the photo that should come next.", { label: "Cancel", run: () => awaitPlace(null) });
    },
  });
}

addAction({ label: "Move", icon: "swap", order: 50, when: canReorder, run: askWhere });
