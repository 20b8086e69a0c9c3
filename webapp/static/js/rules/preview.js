// What saving a rule would change, photo by photo.

import { photoUrl, thumbnailUrl } from "../api.js";
import { html } from "../dom.js";
import { counted, number } from "../format.js";

const brief = (fact) => fact.replace(/^the photo's /, "");

function square({ id, caption, adds, removes }) {
  const title = [...removes.map((fact) => `Loses: ${fact}`), ...adds.map((fact) => `Gains: ${fact}`)].join("\n");
  return html("a", { href: photoUrl(id), target: "_blank", title },
    html("img", { src: thumbnailUrl(id), alt: caption, loading: "lazy" }),
    removes.length > 0 && html("span", { class: "lost" }, `− ${brief(removes[0])}`),
    adds.length > 0 && html("span", {}, `+ ${brief(adds[0])}`));
}

export function previewed({ count, gaining, losing, matching, photos, examined, total, estimate, unknown }) {
  const sampled = examined < total;
  const changes = [gaining > 0 && `${number(gaining)} would gain facts`, losing > 0 && `${number(losing)} would lose facts`].filter(Boolean);
  const summary = count > 0 ? changes.join(", and ") : matching > 0 && `It applies to ${counted(matching, "photo")}, as before`;
  return [
    html("div", {},
      html("h2", {}, `${sampled ? `About ${number(estimate)}` : number(count)} of ${counted(total, "photo")} would be affected`),
      html("p", { class: "soft" }, sampled && `Estimated from ${number(examined)} of them. `, summary && `${summary}. `, "This is a preview: nothing has changed."),
      unknown.length > 0 && html("p", {}, `Not in the ontology, so perhaps misspelt: ${unknown.join(", ")}.`)),
    html("div", { class: "squares" }, photos.map(square)),
  ];
}
