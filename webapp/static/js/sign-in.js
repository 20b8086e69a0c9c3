// Signs an open page in again, after the token has changed or the cookie has expired. Nothing on the page is lost.

import { ask, field } from "./dialog.js";
import { html } from "./dom.js";

let asking = null;

function askForToken(resolve) {
  const input = html("input", { name: "token", type: "password", autocomplete: "current-password", required: true });
  const dialog = ask({
    title: "Sign in again", action: "Sign in",
    body: field("Token", input, "The token has changed, or this browser was signed out."),
    async submit({ token }) {
      const response = await fetch("/sign-in", { method: "POST", body: new URLSearchParams({ token }), redirect: "manual" });
      if (response.type !== "opaqueredirect") throw new Error("That is not the token.");
      resolve(true);
    },
  });
  dialog.addEventListener("close", () => resolve(false));
  fetch("/sign-in"); // A server that made up its own token shows it in its terminal when this page is asked for.
}

/** Resolves to whether the user signed in. Requests that are refused meanwhile share the one dialog. */
export function signIn() {
  return (asking ??= new Promise(askForToken).finally(() => (asking = null)));
}
