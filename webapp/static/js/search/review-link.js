// Offers to review the matches of a search that asks for a relation.

import { url } from "../api.js";
import { byId, html, icon } from "../dom.js";
import { onResults } from "./results.js";

const link = html("a", { class: "button quiet", id: "review", hidden: true, "aria-label": "Review", title: "Confirm or reject each match" },
  icon("review"), "Review");
byId("to-console").before(link);

onResults(({ total, chips, search }) => {
  link.hidden = !total || !chips.some(({ kind }) => kind === "relation");
  link.href = url("/review", search);
});
