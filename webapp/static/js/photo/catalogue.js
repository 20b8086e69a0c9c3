// A photo's title, description, rating and keywords, each with the means to correct it.

import { searchUrl } from "../api.js";
import { descriptionField, filledIn, keywordField, titleField } from "../correction-fields.js";
import { ask } from "../dialog.js";
import { html, icon, iconButton } from "../dom.js";
import { counted } from "../format.js";
import { factLine } from "./fact.js";

export const CATALOGUE_FIELDS = ["title", "description", "rating", "keywords"];

const REJECTED = -1;

export function addKeyword(correct) {
  ask({ title: "Add a keyword", action: "Add", body: keywordField(), submit: (values) => correct.save("add-keyword", values) });
}

/** Choosing the rating that the photo has removes it. */
function stars(rating, correct) {
  const star = (count) => html("button", {
    type: "button", class: count <= rating ? "star filled" : "star", "aria-label": counted(count, "star"), "aria-pressed": String(count === rating),
    onclick: () => correct.saveNow("set-rating", { rating: count === rating ? null : count }),
  }, icon("star"));
  return html("span", { class: "stars", role: "group", "aria-label": "Rating" }, [1, 2, 3, 4, 5].map(star), rating === REJECTED && html("span", { class: "badge" }, "rejected"));
}

export function catalogueLines(photo, correct) {
  const factsOf = (name) => photo.facts.filter(({ field }) => field === name);

  function textLine(label, name, control) {
    const submit = (values) => values[name].trim() === (photo[name] ?? "") || correct.save(`set-${name}`, filledIn(values));
    const edit = () => ask({ title: `Correct the ${name}`, action: "Save", body: control(photo[name]), submit });
    const text = photo[name] ?? html("span", { class: "faint" }, "None");
    return factLine(photo, factsOf(name)[0] ?? {}, { name: label, text, action: iconButton("edit", `Correct the ${name}`, edit) });
  }

  const keywordLine = (fact, at) => factLine(photo, fact, {
    name: at ? "" : "Keywords",
    text: html("a", { href: searchUrl(`keyword:"${fact.value.replaceAll('"', " ")}"`) }, fact.value),
    action: fact.origin !== "inferred" && iconButton("close", `Remove the keyword ${fact.value}`, () => correct.saveNow("remove-keyword", { keyword: fact.value })),
  });

  return html("div", {},
    textLine("Title", "title", titleField),
    textLine("Description", "description", descriptionField),
    factLine(photo, { fact: factsOf("rating")[0]?.fact }, { name: "Rating", text: stars(photo.rating, correct) }),
    factsOf("keywords").map(keywordLine));
}
