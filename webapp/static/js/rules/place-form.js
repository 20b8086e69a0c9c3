// The form for a place of the user's own.

import { send } from "../api.js";
import { ask, field } from "../dialog.js";
import { html } from "../dom.js";
import { outcome } from "../toast.js";

function placeFields({ label, latitude, longitude, radius = 200 }) {
  const input = (name, value, placeholder) => html("input", { name, value, placeholder, required: true });
  return [
    field("Name", input("label", label, "Home")),
    html("div", { class: "fields" },
      field("Latitude", input("latitude", latitude?.toFixed(6), "48.858")),
      field("Longitude", input("longitude", longitude?.toFixed(6), "2.294")),
      field("Within, in metres", input("radius", radius))),
  ];
}

/** `onSaved` gets a sentence that says how it went. */
export function askForPlace({ latitude, longitude }, onSaved) {
  ask({
    title: "A place of your own", action: "Add",
    body: placeFields({ latitude, longitude }),
    submit: async (fields) => onSaved(outcome(await send("POST", "/api/places", fields), `Added ${fields.label}.`)),
  });
}

export function askToEditPlace(place, onSaved) {
  ask({
    title: `Edit ${place.label}`, action: "Save",
    body: placeFields(place),
    submit: async (fields) => onSaved(outcome(await send("PUT", `/api/places/${encodeURIComponent(place.name)}`, fields), `Saved ${fields.label}.`)),
  });
}
