// Draws the scene graph: each thing once, and an arrow through a pill for each relation.

import { html, svg } from "../dom.js";
import { layOut } from "./graph-layout.js";
import { crop } from "./picture.js";
import { standsFor } from "./spotlight.js";

// The lines are drawn this wide and stretched to the panel.
const WIDTH = 392;
const SIDES = { left: 49, right: WIDTH - 49 };
const REACH = { pictured: 29, plain: 52 };
const PILL = 36;

function line(nodes, isPictured, { from, to, y }) {
  const [start, end] = [from, to].map((id) => {
    const node = nodes.get(id);
    const inward = node.side === "left" ? 1 : -1;
    const [x, pill] = [SIDES[node.side] + inward * REACH[isPictured(id) ? "pictured" : "plain"], WIDTH / 2 - inward * PILL];
    return { x, y: node.y, inward, pill, bend: (x + pill) / 2 };
  });
  const barb = end.x + end.inward * 5;
  return `M${start.x} ${start.y}C${start.bend} ${start.y} ${start.bend} ${y} ${start.pill} ${y}H${WIDTH / 2}H${end.pill}
    C${end.bend} ${y} ${end.bend} ${end.y} ${end.x} ${end.y}M${barb} ${end.y - 4}L${end.x} ${end.y}L${barb} ${end.y + 4}`;
}

export function sceneGraph(photo, things, onChoose) {
  const node = (thing, style = {}) =>
    html("button", {
      type: "button", class: `node ${thing.box ? "pictured" : "plain"}${thing.matched ? " matched" : ""}`, title: thing.shown, style,
      onclick: () => onChoose(thing.fact), ...standsFor(thing.fact),
    }, thing.box && crop(photo, thing.box), html("span", { class: "node-name" }, thing.brief));

  const likeWithLike = photo.relations.toSorted((a, b) => b.matched - a.matched || a.predicate.localeCompare(b.predicate));
  const edges = likeWithLike.map((relation) => ({ ...relation, from: relation.subject_id, to: relation.object_id }));
  const loose = photo.things.filter(({ id }) => !edges.some(({ from, to }) => id === from || id === to));
  const unrelated = loose.length > 0 && html("div", { class: "loose" }, loose.map((thing) => node(thing)));
  if (!edges.length) return unrelated;

  const isPictured = (id) => Boolean(things.get(id).box);
  const { nodes, rows, height } = layOut(edges, isPictured);
  const linked = (row) => standsFor(row.fact, row.from, row.to);
  const lines = rows.toSorted((a, b) => a.matched - b.matched).map((row) =>
    svg("path", { d: line(nodes, isPictured, row), class: row.matched && "matched", ...linked(row) }));
  const pills = rows.map((row) =>
    html("button", {
      type: "button", class: "edge", style: { left: "50%", top: `${row.y}px` }, onclick: () => onChoose(row.fact), ...linked(row),
      "aria-label": `${things.get(row.from).numbered} ${row.predicate} ${things.get(row.to).numbered}`,
    }, row.predicate));
  const placed = [...nodes].map(([id, { side, y }]) => node(things.get(id), { left: `${(SIDES[side] / WIDTH) * 100}%`, top: `${y}px` }));
  const drawing = svg("svg", { viewBox: `0 0 ${WIDTH} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" }, lines);
  return [html("div", { class: "scene", style: { height: `${height}px` } }, drawing, pills, placed), unrelated];
}
