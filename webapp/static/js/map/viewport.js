// The part of a Mercator map that is in sight. The whole map is the unit square, and repeats to the east and west.

const WORLD_PX = 256;
const MAX_ZOOM = 18;
const FITTED_ZOOM = 11;
const LAST_LATITUDE = 85.0511;
const GLIDE_MS = 260;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const wrapped = (longitude) => longitude - 360 * Math.round(longitude / 360);

export const across = (longitude) => longitude / 360 + 0.5;
export const down = (latitude) => 0.5 - Math.asinh(Math.tan((clamp(latitude, -LAST_LATITUDE, LAST_LATITUDE) * Math.PI) / 180)) / (2 * Math.PI);
const latitudeAt = (y) => (y <= 0 ? 90 : y >= 1 ? -90 : (Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI);

/** Bounds are [south, west, north, east], and cross the 180th meridian where east is the smaller. */
export function rectangleOf([south, west, north, east]) {
  return { left: across(west), right: across(east) + (east < west), top: down(north), bottom: down(south) };
}

/** It fires "change" whenever it moves. */
export class Viewport extends EventTarget {
  x = 0.5;
  y = 0.42;
  zoom = 0;
  width = 1;
  height = 1;
  #goal = null;

  /** The width of the whole map, in pixels. */
  get scale() {
    return WORLD_PX * 2 ** this.zoom;
  }

  get metresPerPixel() {
    return (40_075_000 * Math.cos((latitudeAt(this.y) * Math.PI) / 180)) / this.scale;
  }

  /** Where a point of the map is in the window, on the nearest copy of the world. */
  pixelOf(x, y) {
    const east = x - this.x;
    return [(east - Math.round(east)) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  /** Of a rectangle in the window, rounded outwards to the decimals that a pixel can tell apart. */
  boundsOf(left, top, right, bottom) {
    const unit = 10 ** clamp(Math.ceil(Math.log10(this.scale / 360)), 0, 6);
    const [floor, ceil] = [Math.floor, Math.ceil].map((round) => (degrees) => round(degrees * unit) / unit);
    const longitude = (pixel) => wrapped((this.x + (pixel - this.width / 2) / this.scale - 0.5) * 360);
    const latitude = (pixel) => latitudeAt(this.y + (pixel - this.height / 2) / this.scale);
    const whole = right - left >= this.scale - 2;
    return [floor(latitude(bottom)), whole ? -180 : floor(longitude(left)), ceil(latitude(top)), whole ? 180 : ceil(longitude(right))];
  }

  /** Of the window, and so many pixels around it. */
  bounds(margin = 0) {
    return this.boundsOf(-margin, -margin, this.width + margin, this.height + margin);
  }

  resize(width, height) {
    Object.assign(this, { width, height });
    this.#set(this);
  }

  panBy(right, lower, glide = false) {
    const from = (glide && this.#goal) || this;
    this.moveTo({ x: from.x + right / this.scale, y: from.y + lower / this.scale, zoom: from.zoom }, glide);
  }

  /** The point at this pixel stays where it is. */
  zoomBy(levels, [left, top] = [this.width / 2, this.height / 2], glide = false) {
    const zoom = this.#allowed(((glide && this.#goal) || this).zoom + levels);
    const shift = 1 / this.scale - 1 / (WORLD_PX * 2 ** zoom);
    this.moveTo({ x: this.x + (left - this.width / 2) * shift, y: this.y + (top - this.height / 2) * shift, zoom }, glide);
  }

  /** The view that shows these bounds with a margin, and is no closer than `closest`. */
  fitted(bounds, closest = FITTED_ZOOM) {
    const { left, right, top, bottom } = rectangleOf(bounds);
    const room = Math.min(Math.max(this.width - 130, 60) / (right - left), Math.max(this.height - 160, 60) / (bottom - top));
    const x = (left + right) / 2;
    return { x: x - Math.round(x - this.x), y: (top + bottom) / 2, zoom: this.#allowed(Math.min(Math.log2(room / WORLD_PX), closest)) };
  }

  moveTo(goal, glide = false) {
    this.#goal = glide && !matchMedia("(prefers-reduced-motion: reduce)").matches ? goal : null;
    if (!this.#goal) return this.#set(goal);
    const [{ x, y, zoom }, start] = [this, performance.now()];
    const step = () => {
      if (this.#goal !== goal) return;
      const share = 1 - (1 - Math.min((performance.now() - start) / GLIDE_MS, 1)) ** 3;
      // The centre moves with the width in sight, so that the point zoomed into stays still.
      const levels = goal.zoom - zoom;
      const moved = Math.abs(levels) < 0.01 ? share : (1 - 2 ** (-levels * share)) / (1 - 2 ** -levels);
      if (share === 1) this.#goal = null;
      else requestAnimationFrame(step);
      this.#set({ x: x + (goal.x - x) * moved, y: y + (goal.y - y) * moved, zoom: zoom + levels * share });
    };
    requestAnimationFrame(step);
  }

  /** At the least, the world fills the window's width, so nothing is in sight twice. */
  #allowed(zoom) {
    return clamp(zoom, Math.log2(this.width / WORLD_PX), MAX_ZOOM);
  }

  #set({ x, y, zoom }) {
    this.zoom = this.#allowed(zoom);
    const half = Math.min(this.height / 2 / this.scale, 0.5);
    Object.assign(this, { x: x - Math.floor(x), y: clamp(y, half, 1 - half) });
    this.dispatchEvent(new Event("change"));
  }
}
