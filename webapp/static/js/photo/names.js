// What a photo's things are called on the page.

/**
 * Sets each thing's names: `numbered` for sentences, `shown` in full, and `brief` for the graph.
 * Two of a kind are numbered as the server's explanations number them.
 */
export function nameThings(things) {
  for (const thing of things) {
    const alike = things.filter(({ name }) => name === thing.name);
    const finer = thing.memberships.find(({ name, origin }) => name !== thing.name && origin !== "inferred");
    thing.numbered = alike.length > 1 ? `${thing.label} ${alike.indexOf(thing) + 1}` : thing.label;
    thing.shown = finer ? `${thing.numbered} (${finer.label})` : thing.numbered;
    thing.brief = finer && alike.length === 1 ? finer.label : thing.numbered;
  }
  return new Map(things.map((thing) => [thing.id, thing]));
}
