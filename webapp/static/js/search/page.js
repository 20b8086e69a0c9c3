// The search page. Its whole state is in the address; the history entry adds only the place in the grid, and its length.

import { watching } from "../activity.js";
import { get, isCollection, newestOnly, searchUrl, thumbnailUrl, wasCancelled } from "../api.js";
import { byId, fill, html, isPlainClick } from "../dom.js";
import { capitalised, counted, date } from "../format.js";
import { toast } from "../toast.js";
import { Builder } from "./builder.js";
import { facetSections } from "./facets.js";
import "./features.js";
import { BLOCK } from "./grid.js";
import { steerByKeys } from "./grid-keys.js";
import { openPlaces } from "./place-tree.js";
import { announce, connect, grid, shown } from "./results.js";
import { beyondMatches, chips, remarks } from "./understanding.js";

const AT_TOP_PX = 120;
const FULL_ROW = 8;
const REDRAW_PAUSE_MS = 2000;
const freshSignal = newestOnly();

function asked() {
  const parameters = new URLSearchParams(location.search);
  return { q: (parameters.get("q") ?? "").trim(), sort: parameters.get("sort") ?? "" };
}

const link = (q) => searchUrl(q, asked().sort);
const builder = new Builder(byId("builder"), byId("build"), (q) => go(link(q)));

async function part(search, offset, limit, signal) {
  return (await get("/api/search", { ...search, offset, limit, stacks: true }, signal)).results;
}

function reloadPlaces() {
  return get("/api/search", { ...shown.search, limit: 0, facets: true, open: openPlaces() })
    .then(({ facets }) => facets.place, (error) => toast(error.message) ?? []);
}

function addLookAlikes(photos) {
  const { title, why } = beyondMatches(shown);
  if (photos.length && grid.length === shown.tiles.total) {
    grid.element.append(html("div", { class: "divider" }, html("h2", {}, title), html("p", { class: "soft" }, why)));
  }
  const more = photos.length === BLOCK && grid.length + BLOCK < shown.tiles.photos;
  grid.extend(photos.length, photos, !more);
  byId("more").hidden = !more;
}

async function moreLookAlikes() {
  const [list, offset] = [shown, grid.length];
  const photos = await part(list.search, offset, BLOCK).catch((error) => toast(error.message));
  const stillWanted = photos?.length && list === shown && offset === grid.length;
  if (stillWanted) addLookAlikes(photos);
  return stillWanted;
}

function suggestion({ label, query, count, photo, frame }) {
  return html("a", { href: link(query) },
    photo && html("img", { src: thumbnailUrl(photo, frame), alt: "" }),
    html("div", {}, html("strong", {}, capitalised(label)), html("small", {}, counted(count, "photo"))));
}

function headline({ search, total, tree }) {
  if (!search.q || isCollection({ tree })) return counted(total, "photo");
  return total ? counted(total, "match", "matches") : "No matches";
}

/** How many tiles the matches take, and how many can follow. */
function tilesOf(found) {
  const { total, photos } = found.folded ?? found;
  return { total, photos: isCollection(found) ? total : photos };
}

function draw(found) {
  const { search: { q, sort }, suggestions, tiles } = found;
  announce(found);
  byId("welcome").hidden = found.photos + found.hidden > 0;
  byId("all-hidden").hidden = found.photos > 0 || !found.hidden;
  byId("library").hidden = !found.photos;
  byId("fresh").hidden = byId("waiting").hidden = true;
  byId("count").textContent = headline(found);
  byId("sort").options[0].hidden = !q;
  byId("sort").value = sort || (q ? "relevance" : "newest");
  byId("to-console").href = `/console?${new URLSearchParams({ search: q })}`;
  fill(byId("suggestions"), suggestions.map(suggestion)).hidden = !suggestions.length;
  fill(byId("chips"), chips(found, link));
  fill(byId("remarks"), remarks(found, link));
  fill(byId("facets"), facetSections(found.facets, link, reloadPlaces));
  builder.follow(q);
  grid.reset((offset, limit, signal) => part(found.search, offset, limit, signal));
  grid.extend(tiles.total, found.results);
  byId("more").hidden = true;
  if (tiles.total <= BLOCK) addLookAlikes(found.results.slice(tiles.total, Math.min(tiles.total + BLOCK, tiles.photos)));
}

const lookAlikesAwaited = () => shown?.tiles.total > BLOCK && grid.length === shown.tiles.total && shown.tiles.total < shown.tiles.photos;

async function returnTo({ place, length }, viewed) {
  const furthest = Math.max(place?.index ?? 0, viewed ?? 0, (length ?? 0) - 1);
  while (furthest >= grid.length && (lookAlikesAwaited() || !byId("more").hidden)) if (!(await moreLookAlikes())) break;
  if (place) await grid.reveal(place.index, place.top);
  if (viewed != null) (await grid.reveal(viewed))?.focus({ preventScroll: true });
}

/** A full row stays as it is during an ingest, rather than reshuffle under the pointer. */
async function suggestionsFor(quietly, signal) {
  if (quietly && shown?.suggestions.length >= FULL_ROW) return shown.suggestions;
  return (await get("/api/suggestions", {}, signal)).suggestions;
}

/** Call before a redraw. The function that it gives puts the keyboard back on the same link, or else nearest to where it was. */
function holdFocus() {
  const regionOf = (element) => element.parentElement?.closest("[aria-label]")?.ariaLabel;
  const former = document.activeElement;
  const [region, fallback] = [regionOf(former), byId(byId("sidebar").contains(former) ? "sidebar" : "main")];
  const same = (link) => (former.dataset.id ? link.dataset.id === former.dataset.id : link.href === former.href);
  return () => {
    if (former.isConnected) return;
    const near = [...byId("library").querySelectorAll("a")].filter((link) => regionOf(link) === region && link.checkVisibility());
    (near.find(same) ?? near.find((link) => region && link.tabIndex >= 0) ?? fallback).focus({ preventScroll: true });
  };
}

/** With `quietly`, the library changed under the same search, so the page is redrawn where it stands. */
async function show({ quietly = false } = {}) {
  const [search, signal] = [asked(), freshSignal()];
  const former = history.state ?? {};
  if (!quietly) {
    byId("search").value = search.q;
    document.title = search.q ? `${search.q} · Triptych` : "Triptych";
    byId("library").ariaBusy = true;
  }
  try {
    const [found, suggestions] = await Promise.all([
      get("/api/search", { ...search, stacks: true, limit: 2 * BLOCK, facets: true, open: openPlaces() }, signal),
      search.q ? [] : suggestionsFor(quietly, signal),
    ]);
    const [scrolled, refocus] = [window.scrollY, holdFocus()];
    byId("problem").textContent = "";
    if (quietly && scrolled >= AT_TOP_PX) return void onLibraryChange();
    draw({ ...found, search, suggestions, tiles: tilesOf(found) });
    window.scrollTo(0, quietly ? scrolled : 0);
    refocus();
    if (!quietly) await returnTo(former, lastViewed());
    if (!signal.aborted && lookAlikesAwaited()) moreLookAlikes();
  } catch (error) {
    if (wasCancelled(error)) return;
    byId("problem").textContent = error.message;
    byId("library").hidden = !quietly;
  }
  byId("library").ariaBusy = false;
  byId("waiting").hidden = true;
}

/** The position of the photo that the user has just come back from. */
function lastViewed() {
  const viewed = JSON.parse(sessionStorage.getItem("viewed"));
  sessionStorage.removeItem("viewed");
  return history.state && viewed?.search === link(asked().q) ? viewed.at : null;
}

function rememberPlace() {
  const { index, top } = (window.scrollY > 0 && grid.place()) || {};
  history.replaceState({ place: index === undefined ? null : { index, top }, length: grid.length }, "");
}

function go(address) {
  rememberPlace();
  if (address === location.pathname + location.search) history.replaceState(null, "");
  else history.pushState(null, "", address);
  show();
}

function refresh() {
  rememberPlace();
  return show();
}

/** At the top, new photos simply appear. Further down they would move what the user is looking at, so they are offered. */
async function catchUp() {
  if (!shown || window.scrollY < AT_TOP_PX) return show({ quietly: true });
  const list = shown;
  const now = await get("/api/search", { ...list.search, limit: 0 }).catch(() => list);
  if (list !== shown || now.total <= list.total) return;
  byId("fresh").textContent = `Show ${counted(now.total - list.total, "new photo")}`;
  byId("fresh").hidden = false;
}

let behind = false;
let catchingUp = false;
async function onLibraryChange() {
  behind = true;
  if (catchingUp) return;
  catchingUp = true;
  while (behind) {
    behind = byId("library").ariaBusy === "true";
    if (!behind) await catchUp();
    await new Promise((resolve) => setTimeout(resolve, REDRAW_PAUSE_MS));
  }
  catchingUp = false;
}

function showCaptions(wanted) {
  byId("captions").ariaPressed = wanted;
  localStorage.setItem("captions", wanted);
  grid.showCaptions(wanted);
}

let resting;
function onScroll() {
  const label = byId("whereabouts");
  const photo = window.scrollY > AT_TOP_PX && byId("sort").value !== "relevance" && grid.place()?.photo;
  if (photo?.match) label.textContent = photo.taken ? date(photo.taken, "month") : "No date";
  label.classList.toggle("shown", Boolean(photo?.match));
  clearTimeout(resting);
  resting = setTimeout(() => {
    label.classList.remove("shown");
    if (byId("library").ariaBusy !== "true") rememberPlace();
  }, 900);
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]:not(.skip)");
  if (!anchor || !isPlainClick(event)) return;
  if (anchor.pathname !== "/") return rememberPlace();
  event.preventDefault();
  go(anchor.pathname + anchor.search);
});
byId("search-form").addEventListener("submit", (event) => {
  event.preventDefault();
  go(link(byId("search").value.trim()));
  byId("main").focus({ preventScroll: true });
});
byId("sort").addEventListener("change", ({ target }) => go(searchUrl(asked().q, target.value === "relevance" ? "" : target.value)));
byId("captions").addEventListener("click", () => showCaptions(byId("captions").ariaPressed !== "true"));
byId("more").addEventListener("click", () => moreLookAlikes().then(rememberPlace));
byId("fresh").addEventListener("click", () => go(location.pathname + location.search));
grid.element.addEventListener("moved", onScroll);
document.addEventListener("librarychange", onLibraryChange);
window.addEventListener("popstate", () => show());
window.addEventListener("pageshow", (event) => event.persisted && show());
history.scrollRestoration = "manual";
connect({ searchFor: (q) => go(link(q)), refresh });
steerByKeys(grid);
showCaptions(localStorage.getItem("captions") === "true");
watching.then(() => show());
