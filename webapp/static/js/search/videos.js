// Marks a video's tile with its length.

import { html, icon } from "../dom.js";
import { clock } from "../format.js";
import { onTile } from "./results.js";

onTile((element, { kind, duration }) => {
  if (kind === "video") element.append(html("span", { class: "tile-length" }, icon("play"), html("span", { class: "unseen" }, "Video, "), clock(Math.max(1, Math.round(duration)))));
});
