// The words in a photo: lit and selectable where they stand in the picture, and listed in the panel.

import { fill, html, icon, iconButton } from "../dom.js";
import { counted } from "../format.js";
import { toast } from "../toast.js";
import { factLine } from "./fact.js";
import { standsFor } from "./spotlight.js";

const LINES_SHOWN = 6;
/** A line's box has a margin, so its type is smaller than the box is high. */
const TYPE_SIZE = 0.7;

const measurer = document.createElement("canvas").getContext("2d");
measurer.font = "100px sans-serif";

const keyOf = (line) => `${line.fact} ${line.span[0]}`;

export function markText(photo, evidence) {
  for (const line of photo.text_lines) {
    line.matched = (evidence?.text ?? []).some(([iri, start, end]) => iri === line.iri && start < line.span[1] && end > line.span[0]);
  }
}

/** Transparent type, stretched over each line. Lengths are in hundredths of the picture's width. */
export function drawText(photo) {
  const layer = document.querySelector(".text-layer") ?? html("div", { class: "text-layer", "aria-hidden": "true" });
  document.querySelector(".boxes").after(layer);
  fill(layer, photo.text_lines.map((line) => {
    const [start, end, , below] = line.corners.map(([x, y]) => [100 * x, (100 * y * photo.height) / photo.width]);
    const [length, height] = [end, below].map(([x, y]) => Math.hypot(x - start[0], y - start[1]));
    const stretch = (100 * length) / (measurer.measureText(line.text).width * height * TYPE_SIZE);
    const style = {
      left: `${start[0]}cqw`, top: `${start[1]}cqw`, width: `${length}cqw`, height: `${height}cqw`,
      rotate: `${Math.atan2(end[1] - start[1], end[0] - start[0])}rad`, font: `${height * TYPE_SIZE}cqw / ${height}cqw sans-serif`,
    };
    return html("div", { class: line.matched ? "text-line matched" : "text-line", style, ...standsFor(keyOf(line)) },
      html("span", { style: { scale: `${stretch} 1` } }, line.text, html("br")));
  }));
}

/** Over plain HTTP from another computer, a browser offers only the older way. */
async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const focused = document.activeElement;
  const field = document.body.appendChild(html("textarea", { class: "unseen", readonly: true }, text));
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  focused.focus();
  if (!copied) throw new Error();
}

/** The section's content and its button. Of a long text, the lines that matched are shown, or else the first. */
export function textList(photo, correct) {
  const rows = photo.text_lines.map((line) => {
    const row = factLine(photo, line, {
      text: line.matched ? html("mark", {}, line.text) : line.text,
      action: iconButton("close", `Reject the reading ${line.text}`, () => correct.rejectText(line)),
    });
    row.dataset.key = keyOf(line);
    return row;
  });
  const anyMatched = photo.text_lines.some(({ matched }) => matched);
  const shown = rows.length <= LINES_SHOWN + 1 ? rows : rows.filter((_, at) => !anyMatched || photo.text_lines[at].matched).slice(0, LINES_SHOWN);
  for (const row of rows) row.hidden = !shown.includes(row);
  const showAll = ({ currentTarget }) => {
    const first = rows.find(({ hidden }) => hidden);
    for (const row of rows) row.hidden = false;
    currentTarget.remove();
    first.querySelector("button").focus({ preventScroll: true });
  };
  const more = shown.length < rows.length && html("button", { type: "button", class: "link text-more", onclick: showAll }, `Show all ${counted(rows.length, "line")}`);
  const onclick = () => copy(photo.text).then(() => toast("Copied."), () => toast("The browser would not copy. Select the words instead."));
  return [html("div", {}, rows, more), html("button", { type: "button", class: "button quiet small", "aria-label": "Copy the text", onclick }, icon("copy"), "Copy")];
}
