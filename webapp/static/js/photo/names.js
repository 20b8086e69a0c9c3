// What a photo's things are called on the page.

/**
 * Sets each thing's names: `shown` in full, and `brief` for the graph. `numbered`, for sentences, is the server's.
 */
export function nameThings(things) {
  for (const thing of things) {
    const alike = things.filter(({ kind }) => kind === thing.kind);
    const finer = thing.memberships.find(({ name, origin }) => name !== thing.kind && origin !== "inferred");
    thing.shown = finer ? `${thing.numbered} (${finer.label})` : thing.numbered;
    thing.brief = finer && alike.length === 1 ? finer.label : thing.numbered;
    if (thing.name) thing.shown = thing.brief = thing.name;
  }
  return new Map(things.map((thing) => [thing.id, thing]));
}
