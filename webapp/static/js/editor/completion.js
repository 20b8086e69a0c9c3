// What could stand where the caret is: a prefix, a class, a property, a keyword or one of the query's variables.

import { KEYWORDS, pieces } from "./highlight.js";

const MOST = 40;

function candidates(piece, all, { prefixes, terms }) {
  if (piece.kind === "name") return terms;
  if (piece.kind === "variable") {
    const others = all.filter((other) => other.kind === "variable" && other !== piece);
    return [...new Set(others.map((other) => other.text))].map((label) => ({ label }));
  }
  if (!["word", "keyword"].includes(piece.kind)) return [];
  return [
    ...Object.keys(prefixes).map((prefix) => ({ label: `${prefix}:`, note: "prefix" })),
    ...KEYWORDS.map((label) => ({ label })),
  ];
}

/** The options for the word that ends at `caret`, and where that word starts. */
export function completions(text, caret, vocabulary, asked) {
  const all = pieces(text);
  const piece = all.find(({ start, text: own }) => start + own.length === caret);
  if (!piece || piece.kind === "plain") return { start: caret, options: asked ? vocabulary.terms.slice(0, MOST) : [] };
  const typed = piece.text.toLowerCase();
  const fitting = candidates(piece, all, vocabulary).filter(({ label }) => label.toLowerCase().startsWith(typed));
  // After a whole word, Tab and the arrow keys must do as they usually do.
  const whole = piece.kind === "keyword" || fitting.some(({ label }) => label === piece.text);
  return { start: piece.start, options: whole && !asked ? [] : fitting.slice(0, MOST) };
}
