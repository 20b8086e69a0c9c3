// Coasts, lakes and borders: fetched once at each level of detail, and traced on a canvas.

import { request, url } from "../api.js";
import { across, down } from "./viewport.js";

export const [LAND, WATER, BORDER] = [0, 1, 2];
const SMALLEST_PX = 1.5;
const MARGIN_PX = 4;
const DETAILS = ["coarse", "medium", "fine"];
const asked = new Set();
const loaded = new Map();

function unpacked(numbers) {
  const outlines = [];
  for (let at = 0; at < numbers.length; ) {
    const [kind, points] = [numbers[at], new Float64Array(2 * numbers[at + 1])];
    const outline = { kind, points, left: 2, right: -1, top: 2, bottom: -1 };
    at += 2;
    for (let done = 0; done < points.length; done += 2, at += 2) {
      const [x, y] = [(points[done] = across(numbers[at])), (points[done + 1] = down(numbers[at + 1]))];
      outline.left = Math.min(outline.left, x);
      outline.right = Math.max(outline.right, x);
      outline.top = Math.min(outline.top, y);
      outline.bottom = Math.max(outline.bottom, y);
    }
    outlines.push(outline);
  }
  return outlines;
}

/** The best at hand for this zoom. If better ones have to be fetched, `onArrival` runs when they are. */
export function outlinesFor(zoom, onArrival) {
  const detail = DETAILS[(zoom >= 3.5) + (zoom >= 6)];
  if (!asked.has(detail)) {
    asked.add(detail);
    request(url("/api/map/outlines", { detail })).then((response) => response.arrayBuffer()).then(
      (bytes) => onArrival(loaded.set(detail, unpacked(new Float32Array(bytes)))),
      () => asked.delete(detail),
    );
  }
  return loaded.get(detail) ?? loaded.get("medium") ?? loaded.get("coarse") ?? loaded.get("fine") ?? [];
}

/** Calls `paint(kind)` for each run of outlines of one kind, with those that are in sight as the context's path. */
export function trace(context, outlines, view, paint) {
  const { scale, width, height } = view;
  const [west, north] = [view.x - width / 2 / scale, view.y - height / 2 / scale];
  let kind = null;
  for (const outline of outlines) {
    const { left, right, top, bottom } = outline;
    if (bottom < north || top > north + height / scale) continue;
    if (outline.kind !== BORDER && Math.max(right - left, bottom - top) * scale < SMALLEST_PX) continue;
    for (let copy = Math.ceil(west - right); copy + left < west + width / scale; copy++) {
      if (outline.kind !== kind) {
        if (kind !== null) paint(kind);
        context.beginPath();
        kind = outline.kind;
      }
      traceOne(context, outline.points, west - copy, north, view);
    }
  }
  if (kind !== null) paint(kind);
}

/** It skips the points of a run that stays beyond one edge of the window, which is most of a continent's. */
function traceOne(context, points, west, north, { scale, width, height }) {
  let [lastX, lastY, beyond] = [0, 0, 0];
  for (let at = 0; at < points.length; at += 2) {
    const x = (points[at] - west) * scale;
    const y = (points[at + 1] - north) * scale;
    const edges = (x < -MARGIN_PX) | ((x > width + MARGIN_PX) << 1) | ((y < -MARGIN_PX) << 2) | ((y > height + MARGIN_PX) << 3);
    if (!at) context.moveTo(x, y);
    if (edges & beyond && at < points.length - 2) beyond &= edges;
    else {
      if (beyond) context.lineTo(lastX, lastY);
      context.lineTo(x, y);
      beyond = edges;
    }
    lastX = x;
    lastY = y;
  }
}
