// The map above the grid. It follows the search, and an area that is dragged on it narrows the search.

import { get, newestOnly, photoUrl, wasCancelled } from "../api.js";
import { byId, shortcuts } from "../dom.js";
import { number } from "../format.js";
import { Backdrop } from "../map/backdrop.js";
import { steer } from "../map/gestures.js";
import { Markers } from "../map/markers.js";
import { Viewport } from "../map/viewport.js";
import { toast } from "../toast.js";
import { onResults, searchFor, shown } from "./results.js";

const LOAD_EVERY_MS = 160;
const AHEAD_PX = 200;
const PIXELS_PER_TOWN = 3500;
const MOST_TOWNS = 500;
const CLOSEST_OPENED = 16;
const SAME_SPOT_DEGREES = 0.00001;

const [panel, surface, choose] = ["map", "map-surface", "map-choose"].map(byId);
const view = new Viewport();
const backdrop = new Backdrop(surface.querySelector("canvas"), view, redraw);
const markers = new Markers(surface, view, { linkTo: (id) => photoUrl(id, shown.search), open });
const extentSignal = newestOnly();
/** The sentence that the view was chosen for. Any other is fitted to its matches. */
let framed = null;
let frame;

const sides = ([south, west, north, east]) => ({ south, west, north, east });
const report = (error) => wasCancelled(error) || toast(error.message);

function redraw() {
  frame ??= requestAnimationFrame(() => {
    frame = null;
    if (!panel.hidden) backdrop.draw(markers.place());
  });
}

/** Runs `task` one at a time, and once more if it was asked for meanwhile. What is drawn goes on moving with the map. */
function paced(task) {
  let wanted, running;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted && shown && !panel.hidden) {
      wanted = false;
      await Promise.all([task().then(redraw, report), new Promise((resolve) => setTimeout(resolve, LOAD_EVERY_MS))]);
    }
    running = false;
  };
}

const loadClusters = paced(async () => {
  // Clusters are 64 pixels apart at a whole zoom, so those of the next one have room a little before it.
  const asked = { q: shown.search.q, zoom: Math.max(Math.floor(view.zoom + 0.4), 0), ...sides(view.bounds(AHEAD_PX)) };
  markers.clusters = (await get("/api/map/clusters", asked)).clusters;
});

const loadTowns = paced(async () => {
  const limit = Math.min(Math.ceil((view.width * view.height) / PIXELS_PER_TOWN), MOST_TOWNS);
  backdrop.towns = (await get("/api/map/towns", { ...sides(view.bounds()), limit })).towns;
});

function update() {
  redraw();
  loadClusters();
  loadTowns();
}

function summary({ total, located }) {
  if (!total || located === total) return "";
  return located ? `${number(total - located)} without a position` : total > 1 ? "None of these has a position" : "It has no position";
}

async function follow() {
  if (panel.hidden || !shown) return;
  const { q } = shown.search;
  const extent = await get("/api/map", { q }, extentSignal());
  byId("map-note").textContent = summary(extent);
  backdrop.areas = extent.areas;
  const bounds = extent.areas.length === 1 ? extent.areas[0] : extent.bounds;
  if (q !== framed && bounds) view.moveTo(view.fitted(bounds), framed !== null);
  framed = q;
  update();
}

async function searchIn(bounds) {
  setChoosing(false);
  try {
    framed = (await get("/api/map/area", { q: shown.search.q, ...sides(bounds) })).query;
    searchFor(framed);
  } catch (error) {
    report(error);
  }
}

/** Zooms in until the cluster comes apart. Photos of one spot never do, so they are searched for. */
function open({ bounds }) {
  const goal = view.fitted(bounds, CLOSEST_OPENED);
  const [south, west, north, east] = bounds;
  if (Math.max(north - south, Math.abs(east - west)) > 20 * SAME_SPOT_DEGREES && view.zoom < CLOSEST_OPENED) {
    return view.moveTo({ ...goal, zoom: Math.max(goal.zoom, view.zoom + 1) }, true);
  }
  const widened = (degrees, way, limit) => Math.min(Math.max(degrees + way * SAME_SPOT_DEGREES, -limit), limit).toFixed(5);
  searchIn([widened(south, -1, 90), widened(west, -1, 180), widened(north, 1, 90), widened(east, 1, 180)]);
}

function setChoosing(wanted) {
  choose.ariaPressed = wanted;
  surface.classList.toggle("choosing", wanted);
}

function show(wanted) {
  panel.hidden = !wanted;
  byId("map-toggle").ariaExpanded = wanted;
  if (wanted && surface.clientWidth) view.resize(surface.clientWidth, surface.clientHeight);
  if (!wanted) framed = null;
  remember();
  follow().catch(report);
}

/** So that Back from a photo finds the map as it was. */
function remember() {
  sessionStorage.setItem("map", JSON.stringify(panel.hidden ? null : { framed, x: view.x, y: view.y, zoom: view.zoom }));
}

function toggle() {
  show(panel.hidden);
  if (panel.hidden) return;
  window.scrollTo(0, 0);
  surface.focus({ preventScroll: true });
}

steer(surface, view, { outline: byId("map-outline"), isChoosing: () => choose.ariaPressed === "true", onArea: searchIn });
view.addEventListener("change", update);
new ResizeObserver(() => surface.clientWidth && view.resize(surface.clientWidth, surface.clientHeight)).observe(surface);
new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
byId("map-toggle").addEventListener("click", toggle);
byId("map-in").addEventListener("click", () => view.zoomBy(1, undefined, true));
byId("map-out").addEventListener("click", () => view.zoomBy(-1, undefined, true));
byId("map-here").addEventListener("click", () => searchIn(view.bounds()));
choose.addEventListener("click", () => setChoosing(choose.ariaPressed !== "true"));
window.addEventListener("pagehide", remember);
shortcuts({ m: toggle });
onResults(() => follow().catch(report));

const former = JSON.parse(sessionStorage.getItem("map"));
if (former) {
  framed = former.framed;
  view.moveTo(former);
  show(true);
}
