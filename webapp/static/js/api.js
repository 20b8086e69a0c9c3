// Talks to the server. Every failure becomes an Error whose message can be shown as it is.

import { signIn } from "./sign-in.js";

/** A path with its query string; empty parameters are left out. */
export function url(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const wasCancelled = (error) => error.name === "AbortError";

/** A browser that is signed out is asked for the token and the request is sent again, unless it is in the `background`. */
export async function request(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch (error) {
    throw wasCancelled(error) ? error : new Error("Triptych is not answering. Is “triptych serve” still running?");
  }
  if (response.ok) return response;
  if (response.status === 401 && !options?.background && (await signIn())) return request(address, options);
  const problem = await response.json().catch(() => ({ error: `The server answered: ${response.statusText}.` }));
  throw Object.assign(new Error(problem.error), problem, { status: response.status });
}

export async function get(path, parameters, signal) {
  return (await request(url(path, parameters), { signal })).json();
}

export async function send(method, path, body = {}, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method, headers, body: JSON.stringify(body), signal })).json();
}

/** Returns a function that gives a fresh signal and cancels the last, so that a slow answer never replaces a newer one. */
export function newestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export const searchUrl = (q, sort) => url("/", { q, sort });
export const photoUrl = (id, context) => url(`/photos/${id}`, context);
export const thumbnailUrl = (id, frame) => url(`/photos/${id}/thumbnail`, { frame: frame || null });
export const previewUrl = (id, frame) => url(`/photos/${id}/preview`, { frame: frame || null });

/** Whether a search's answer is just an album, the favourites or the like, which shows its own photos alone. */
export const isCollection = ({ tree }) => tree.where?.type === "collection";
