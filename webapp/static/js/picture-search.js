// Search by a picture that is dropped, pasted or chosen, on any page. The photos most like it show in a dialog.

import { newestOnly, photoUrl, request, thumbnailUrl, url, wasCancelled } from "./api.js";
import { byId, fill, html, iconButton, isPlainClick } from "./dom.js";
import { bytes, capitalised } from "./format.js";

const MOST_BYTES = 50_000_000;
const LISTED = 48;
const PREVIEW_PX = 112;
const freshSignal = newestOnly();
let dialog = null;
let draggedFromHere = false;

/** Opens the dialog, and gives the element for its results. */
function open(name, preview = undefined) {
  dialog?.remove();
  const results = html("div", { class: "picture-results" });
  const own = html("dialog", { class: "picture-search", "aria-label": "Photos like this picture", onclose: () => own.remove() },
    html("header", {}, preview,
      html("div", {}, html("h2", {}, "Photos like this picture"), html("p", { class: "faint" }, name)),
      iconButton("close", "Close", () => own.close())),
    results);
  dialog = document.body.appendChild(own);
  own.showModal();
  return results;
}

function list(results, name, photos) {
  // The list, not the picture, is kept for the way back from a photo.
  const keep = (event) => isPlainClick(event) && sessionStorage.setItem("like", JSON.stringify({ page: location.href, name, photos }));
  const links = photos.map(({ id, text }) => html("a", { href: photoUrl(id), title: text, onclick: keep }, html("img", { src: thumbnailUrl(id), alt: text })));
  fill(results, links.length ? html("div", { class: "squares" }, links) : html("p", { class: "soft" }, "There is no photo to compare it with."));
}

/** It stays hidden for a format that the browser cannot draw, such as RAW. */
function previewOf(file) {
  const canvas = html("canvas", { width: PREVIEW_PX, height: PREVIEW_PX, hidden: true });
  createImageBitmap(file).then((picture) => {
    const side = Math.min(picture.width, picture.height);
    canvas.getContext("2d").drawImage(picture, (picture.width - side) / 2, (picture.height - side) / 2, side, side, 0, 0, PREVIEW_PX, PREVIEW_PX);
    canvas.hidden = false;
    picture.close();
  }, () => {});
  return canvas;
}

async function searchBy(file) {
  const tooLarge = file.size > MOST_BYTES;
  const results = open(file.name, !tooLarge && previewOf(file));
  fill(results, html("p", { class: "soft", role: "status" }, "Comparing… The first picture also waits for the model to load."));
  try {
    if (tooLarge) throw new Error(`This file has ${bytes(file.size)}. A picture can have ${bytes(MOST_BYTES)} at most.`);
    const answer = await request(url("/api/similar", { limit: LISTED }), { method: "POST", body: file, signal: freshSignal() });
    const photos = (await answer.json()).results.map(({ id, description, caption }) => ({ id, text: description || capitalised(caption) }));
    list(results, file.name, photos);
  } catch (error) {
    if (!wasCancelled(error)) fill(results, html("p", { class: "notice error", role: "alert" }, error.message));
  }
}

// A thumbnail that is dragged within the page counts as a file too.
const bringsFile = (event) => !draggedFromHere && event.dataTransfer.types.includes("Files");
const showTarget = (shown) => document.body.classList.toggle("dropping", shown);

document.addEventListener("dragstart", () => (draggedFromHere = true));
document.addEventListener("dragend", () => (draggedFromHere = false));
document.addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
document.addEventListener("dragover", (event) => {
  if (!bringsFile(event)) return;
  event.preventDefault();
  showTarget(true);
});
document.addEventListener("drop", (event) => {
  showTarget(false);
  if (!bringsFile(event)) return;
  event.preventDefault();
  if (event.dataTransfer.files.length) searchBy(event.dataTransfer.files[0]);
});
document.addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  // Text from a spreadsheet or a document comes with a picture of itself.
  if (!files.length || (types.includes("text/plain") && event.target.closest?.("input, textarea"))) return;
  event.preventDefault();
  searchBy(files[0]);
});
byId("by-picture").addEventListener("click", () => byId("picture-file").click());
byId("picture-file").addEventListener("change", ({ target }) => {
  if (target.files.length) searchBy(target.files[0]);
  target.value = "";
});

const kept = JSON.parse(sessionStorage.getItem("like"));
if (kept?.page === location.href) {
  sessionStorage.removeItem("like");
  if (performance.getEntriesByType("navigation")[0]?.type === "back_forward") list(open(kept.name), kept.name, kept.photos);
}
