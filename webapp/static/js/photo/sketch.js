// A small copy of the photo on which the user can drag a box.

import { thumbnailUrl } from "../api.js";
import { html } from "../dom.js";
import { boxStyle } from "./picture.js";

const SMALLEST = 0.02;

/** `onBox` gets x, y, width and height as fractions, or null after a mere click. */
export function sketch(photo, onBox) {
  const frame = html("div", { hidden: true });
  const element = html("div", { class: "sketch" }, html("img", { src: thumbnailUrl(photo.id, photo.frame), alt: "" }), frame);
  let start;

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((fraction) => Math.min(Math.max(fraction, 0), 1));
  }

  function stretch(event) {
    const end = pointOf(event);
    const box = [...[0, 1].map((axis) => Math.min(start[axis], end[axis])), ...[0, 1].map((axis) => Math.abs(start[axis] - end[axis]))];
    frame.hidden = Math.min(box[2], box[3]) < SMALLEST;
    Object.assign(frame.style, boxStyle(box));
    onBox(frame.hidden ? null : box.map((fraction) => Number(fraction.toFixed(4))));
  }

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    start = pointOf(event);
    stretch(event);
  });
  element.addEventListener("pointermove", (event) => element.hasPointerCapture(event.pointerId) && stretch(event));
  return element;
}
