// The canvas under the markers: land, borders, towns, the search's areas and a scale.

import { number } from "../format.js";
import { BORDER, LAND, outlinesFor, trace } from "./outlines.js";
import { across, down, rectangleOf } from "./viewport.js";

const LABEL_GAP_PX = 22;
const SCALE_PX = 90;
const FOOT_PX = 26;
// The zooms from which a town at a marker's centre, or anywhere under it, is near enough to lend it its name.
const [CENTRED_FROM, COVERED_FROM] = [3.5, 7];
// The coasts are good to about a kilometre. Closer in they would put a beach in the sea, so they fade.
const [FADES_FROM, GONE_AT] = [11.5, 14];

export class Backdrop {
  towns = [];
  areas = [];

  /** `redraw` asks for another frame. */
  constructor(canvas, view, redraw) {
    Object.assign(this, { canvas, view, redraw, context: canvas.getContext("2d") });
  }

  /** `taken` are the rectangles that markers cover, as [left, top, right, bottom]. */
  draw(taken) {
    const { canvas, context, view } = this;
    const [width, height] = [view.width, view.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    // A canvas cannot resolve light-dark(), so map.css puts each colour in a property of the element.
    const style = getComputedStyle(canvas);
    const colours = { land: style.backgroundColor, water: style.fill, border: style.stroke, ink: style.color, area: style.caretColor };
    context.font = `500 11px ${style.fontFamily}`;
    context.lineJoin = "round";
    this.#land(colours);
    this.#areas(colours);
    this.#towns(colours, taken);
    this.#scale(colours);
  }

  #land({ land, water, border }) {
    const { context, view } = this;
    const outlines = outlinesFor(view.zoom, this.redraw);
    const wash = (colour, opacity) => {
      Object.assign(context, { fillStyle: colour, globalAlpha: opacity });
      context.fillRect(0, 0, view.width, view.height);
      context.globalAlpha = 1;
    };
    wash(water, 1);
    Object.assign(context, { strokeStyle: border, lineWidth: 0.8 });
    if (view.zoom < GONE_AT) {
      trace(context, outlines, view, (kind) => {
        context.fillStyle = kind === LAND ? land : water;
        if (kind === BORDER) context.stroke();
        else context.fill();
      });
    }
    if (view.zoom > FADES_FROM) wash(land, Math.min((view.zoom - FADES_FROM) / (GONE_AT - FADES_FROM), 1));
  }

  #areas({ area }) {
    const { context, view } = this;
    Object.assign(context, { strokeStyle: area, fillStyle: area, lineWidth: 1.5 });
    for (const { left, right, top, bottom } of this.areas.map(rectangleOf)) {
      for (const copy of [-2, -1, 0, 1]) {
        const [x, y] = [(left + copy - view.x) * view.scale + view.width / 2, view.pixelOf(0, top)[1]];
        const sides = [x, y, (right - left) * view.scale, (bottom - top) * view.scale];
        context.strokeRect(...sides);
        context.globalAlpha = 0.07;
        context.fillRect(...sides);
        context.globalAlpha = 1;
      }
    }
  }

  /** The largest come first, and one whose name has no room is left out. */
  #towns({ land, ink }, taken) {
    const { context, view } = this;
    const overlaps = (one, gap) => (other) => one[0] - gap < other[2] && other[0] < one[2] + gap && one[1] - gap < other[3] && other[1] < one[3] + gap;
    const names = [];
    Object.assign(context, { fillStyle: ink, strokeStyle: land, lineWidth: 3, textBaseline: "middle" });
    for (const { name, latitude, longitude } of this.towns) {
      const [x, y] = view.pixelOf(across(longitude), down(latitude));
      const width = context.measureText(name).width;
      // The town that a marker stands on matters most, so its name goes below that.
      const over = taken.find(overlaps([x, y, x, y], 2));
      if (over && view.zoom < (overlaps([x, y, x, y], -12)(over) ? CENTRED_FROM : COVERED_FROM)) continue;
      const [left, middle] = over ? [(over[0] + over[2] - width) / 2, over[3] + 9] : [x + 5, y];
      const box = [left, middle - 6, left + width, middle + 6];
      if (box[3] > view.height - FOOT_PX || taken.some(overlaps(box, 0)) || names.some(overlaps(box, LABEL_GAP_PX))) continue;
      names.push(box);
      if (!over) context.fillRect(x - 1.5, y - 1.5, 3, 3);
      context.strokeText(name, left, middle);
      context.fillText(name, left, middle);
    }
  }

  #scale({ ink }) {
    const { context, view } = this;
    const most = view.metresPerPixel * SCALE_PX;
    const metres = [5, 2, 1].map((digit) => digit * 10 ** Math.floor(Math.log10(most))).find((length) => length <= most);
    const length = metres / view.metresPerPixel;
    context.fillStyle = ink;
    context.fillRect(12, view.height - 15, length, 1);
    context.fillText(metres < 1000 ? `${metres} m` : `${number(metres / 1000)} km`, length + 18, view.height - 14);
  }
}
