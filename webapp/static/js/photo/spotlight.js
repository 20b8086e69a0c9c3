// Links the boxes, the graph and the list: pointing at a fact in one lights it in all three.

/** Attributes for an element that stands for the fact `key`, and that also lights the `related` ones. */
export const standsFor = (key, ...related) => ({ "data-key": key, "data-related": JSON.stringify(related) });

/** With nothing pointed at, the things that are chosen in an open dialog are lit. */
function light(pointed) {
  const sources = pointed ? [pointed] : [...document.querySelectorAll("dialog[open] option[data-key]:checked")];
  const keys = sources.flatMap(({ dataset }) => [dataset.key, ...JSON.parse(dataset.related)]);
  for (const element of document.querySelectorAll("[data-key]")) element.classList.toggle("lit", keys.includes(element.dataset.key));
}

for (const type of ["pointerover", "focusin"]) document.addEventListener(type, ({ target }) => light(target.closest("[data-key]")));
for (const type of ["focusout", "change", "close"]) document.addEventListener(type, () => light(null), { capture: true });
