// A thumbnail with a count for each cluster. Only those in sight are in the page.

import { thumbnailUrl } from "../api.js";
import { html } from "../dom.js";
import { counted } from "../format.js";
import { across, down } from "./viewport.js";

const HALF_PX = 22;
const short = new Intl.NumberFormat("en", { notation: "compact" });

export class Markers {
  clusters = [];
  #shown = new Map();

  /** `linkTo(id)` gives a single photo's address, and `open(cluster)` runs when one of several is chosen. */
  constructor(layer, view, { linkTo, open }) {
    Object.assign(this, { layer, view, linkTo, open });
  }

  /** Puts each in its place, and gives the rectangles that they cover. */
  place() {
    const { view, layer } = this;
    const [shown, taken] = [new Map(), []];
    for (const cluster of this.clusters) {
      const [x, y] = view.pixelOf(across(cluster.longitude), down(cluster.latitude));
      if (x < -HALF_PX || y < -HALF_PX || x > view.width + HALF_PX || y > view.height + HALF_PX) continue;
      const key = `${cluster.count > 1 ? cluster.count : this.linkTo(cluster.photo)} ${cluster.photo} ${cluster.bounds}`;
      const marker = this.#shown.get(key) ?? layer.appendChild(this.#marker(cluster));
      marker.style.transform = `translate(${Math.round(x) - HALF_PX}px, ${Math.round(y) - HALF_PX}px)`;
      shown.set(key, marker);
      taken.push([x - HALF_PX, y - HALF_PX, x + HALF_PX, y + HALF_PX]);
    }
    for (const [key, marker] of this.#shown) {
      if (shown.has(key)) continue;
      if (marker === document.activeElement) layer.focus({ preventScroll: true });
      marker.remove();
    }
    this.#shown = shown;
    return taken;
  }

  #marker(cluster) {
    const picture = html("img", { src: thumbnailUrl(cluster.photo), alt: "", draggable: "false", decoding: "async" });
    const common = { class: "marker", "aria-label": counted(cluster.count, "photo") };
    if (cluster.count === 1) return html("a", { ...common, href: this.linkTo(cluster.photo), draggable: "false" }, picture);
    return html("button", { ...common, type: "button", onclick: () => this.open(cluster) }, picture, html("span", {}, short.format(cluster.count)));
  }
}
