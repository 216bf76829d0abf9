// Calls the service. Paths are relative, so the page also works under a proxy's prefix.

import { askForKey, storedKey } from "./key.js";

/** An error that the service explained. */
export class Problem extends Error {
  constructor({ code, detail }) {
    super(detail);
    this.code = code;
  }
}

export function worldPath(world, ...rest) {
  return ["worlds", world.name, ...rest].map(encodeURIComponent).join("/");
}

/** The reply's JSON, or null if it has none. */
export async function call(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json();
}

/** A successful response. Where a key is wanted, it asks for one and tries again. */
export async function send(method, path, options = {}) {
  const key = storedKey();
  const response = await request(method, path, key, options);
  if (response.ok) return response;
  const problem = await problemOf(response);
  const wantsKey = ["unauthorized", "read_only_key"].includes(problem.code);
  if (wantsKey && (key !== storedKey() || (await askForKey(problem.code)))) return send(method, path, options);
  throw problem;
}

async function request(method, path, key, { query, json, form, signal }) {
  const headers = new Headers(json ? { "Content-Type": "application/json" } : {});
  // A header holds bytes, and the service compares them with the key's UTF-8.
  if (key) headers.set("Authorization", `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`);
  const url = query ? `${path}?${new URLSearchParams(query)}` : path;
  try {
    return await fetch(url, { method, headers, signal, body: json ? JSON.stringify(json) : form });
  } catch {
    signal?.throwIfAborted();
    throw new Problem({ code: "unreachable", detail: "The service does not answer. Check that it is running." });
  }
}

async function problemOf(response) {
  if (response.headers.get("Content-Type") === "application/problem+json") return new Problem(await response.json());
  const detail = `Something in front of the service answered with status ${response.status}. Check the proxy.`;
  return new Problem({ code: "unreachable", detail });
}
