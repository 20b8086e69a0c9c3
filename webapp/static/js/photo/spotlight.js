// Links the boxes, the graph and the list: pointing at a fact in one lights it in all three.

/** Attributes for an element that stands for the fact `key`, and that also lights the `related` ones. */
export const standsFor = (key, ...related) => ({ "data-key": key, "data-related": JSON.stringify(related) });

function light(source) {
  const keys = source ? [source.dataset.key, ...JSON.parse(source.dataset.related)] : [];
  for (const element of document.querySelectorAll("[data-key]")) element.classList.toggle("lit", keys.includes(element.dataset.key));
}

for (const type of ["pointerover", "focusin"]) document.addEventListener(type, ({ target }) => light(target.closest("[data-key]")));
document.addEventListener("focusout", () => light(null));
