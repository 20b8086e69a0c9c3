// The form for a place of the user's own.

import { send } from "../api.js";
import { ask, field } from "../dialog.js";
import { html } from "../dom.js";
import { outcome } from "../toast.js";

/** `onAdded` gets a sentence that says how it went. */
export function askForPlace({ latitude, longitude }, onAdded) {
  const input = (name, value, placeholder) => html("input", { name, value, placeholder, required: true });
  ask({
    title: "A place of your own", action: "Add",
    body: [
      field("Name", input("label", null, "Home")),
      html("div", { class: "fields" },
        field("Latitude", input("latitude", latitude?.toFixed(6), "48.858")),
        field("Longitude", input("longitude", longitude?.toFixed(6), "2.294")),
        field("Within, in metres", input("radius", 200))),
    ],
    async submit(fields) {
      onAdded(outcome(await send("POST", "/api/places", fields), `Added ${fields.label}.`));
    },
  });
}
