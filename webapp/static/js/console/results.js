// A query's answer as a table, a grid of photos, or text. Long ones are drawn a page at a time.

import { photoUrl, thumbnailUrl } from "../api.js";
import { html } from "../dom.js";
import { number } from "../format.js";

const PAGE = 200;
const LONGEST_TEXT = 200_000;
const PHOTO_IRI = /^urn:triptych:photo:([0-9a-f]{16})(?::|$)/;

/** The id of the photo that a term is, or is a thing in. */
const photoOf = (term) => (term?.type === "uri" ? PHOTO_IRI.exec(term.value)?.[1] : undefined);

const frameOf = (term) => /:f(\d+)(?:[-:]|$)/.exec(term.value)?.[1];

const picture = (id, frame) => html("img", { loading: "lazy", alt: "", src: thumbnailUrl(id, frame) });

function shortened(term, prefixes) {
  if (term.type === "bnode") return `_:${term.value}`;
  if (term.type === "triple") return `<< ${Object.values(term.value).map((part) => shortened(part, prefixes)).join(" ")} >>`;
  if (term.type !== "uri") return term.value;
  const [prefix, iri] = Object.entries(prefixes).find(([, start]) => term.value.startsWith(start)) ?? [];
  return prefix ? `${prefix}:${term.value.slice(iri.length)}` : `<${term.value}>`;
}

function cell(term, prefixes) {
  if (!term || term.type === "literal") return html("td", { title: term?.datatype ?? term?.["xml:lang"] }, term?.value);
  const [name, id] = [html("code", {}, shortened(term, prefixes)), photoOf(term)];
  if (!id) return html("td", {}, name);
  const frame = frameOf(term);
  return html("td", {}, html("a", { href: photoUrl(id, { frame }) }, term.value.endsWith(frame ? `:f${frame}` : id) && picture(id, frame), name));
}

function paged(items, parent, draw) {
  const more = html("button", { type: "button", class: "button", onclick: addPage });
  function addPage() {
    parent.append(...items.slice(parent.children.length, parent.children.length + PAGE).map(draw));
    more.textContent = `Show more (${number(items.length - parent.children.length)} left)`;
    more.hidden = parent.children.length === items.length;
  }
  addPage();
  return html("div", {}, more);
}

export function table({ head, results }, prefixes) {
  const body = html("tbody");
  const more = paged(results.bindings, body, (row) => html("tr", {}, head.vars.map((name) => cell(row[name], prefixes))));
  const names = html("thead", {}, html("tr", {}, head.vars.map((name) => html("th", { scope: "col" }, `?${name}`))));
  return [html("div", { class: "table-frame", tabindex: 0, role: "region", "aria-label": "Rows" }, html("table", {}, names, body)), more];
}

/** Each photo in the answer, once, with the literals of its first row. */
export function photosIn({ head, results }) {
  const photos = new Map();
  for (const row of results.bindings) {
    const terms = head.vars.map((name) => row[name]);
    const text = terms.filter((term) => term?.type === "literal").map((term) => term.value).join(" · ");
    for (const id of terms.map(photoOf)) if (id && !photos.has(id)) photos.set(id, text);
  }
  return [...photos];
}

export function gallery(photos) {
  const squares = html("div", { class: "squares" });
  const draw = ([id, text]) => html("a", { href: photoUrl(id), "aria-label": text || `Photo ${id}`, title: text }, picture(id), text && html("span", {}, text));
  return [squares, paged(photos, squares, draw)];
}

export function turtle(text) {
  const rest = text.length > LONGEST_TEXT && html("p", { class: "soft" }, "This is only the start. Download it to see it all.");
  return [html("pre", { class: "card turtle", tabindex: 0 }, text.slice(0, LONGEST_TEXT)), rest];
}
