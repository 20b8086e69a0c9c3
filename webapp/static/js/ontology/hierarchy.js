// The classes or the relations, linked to their parents and children.

import { url } from "../api.js";

const ROOTS = { class: "Thing", relation: "relatedTo" };

export class Hierarchy {
  /** `kind` is "class" or "relation". */
  constructor(kind, terms) {
    this.kind = kind;
    this.terms = new Map(terms.map((term) => [term.name, { ...term, kind, children: [], href: url("/ontology", { [kind]: term.name }) }]));
    this.root = this.terms.get(ROOTS[kind]);
    const commonestFirst = [...this.terms.values()].sort((a, b) => b.count - a.count || a.label.localeCompare(b.label));
    for (const term of commonestFirst) {
      term.parents = term.parents.map((name) => this.terms.get(name));
      if (!term.parents.length && term !== this.root) term.parents = [this.root];
      term.parents.forEach((parent) => parent.children.push(term));
    }
    this.all = commonestFirst;
  }
}

/** A term and everything above it, by its first parents. A user's ontology may go round in a circle. */
export function lineage(term) {
  const line = new Set();
  for (let step = term; step && !line.has(step); step = step.parents[0]) line.add(step);
  return [...line];
}
