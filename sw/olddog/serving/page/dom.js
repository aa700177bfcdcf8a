// Every text reaches the page through `element`, as a text node. Nothing is ever parsed as HTML.

const REORDERING = /[\u202a-\u202e\u2066-\u2069]/g;

export const byId = (id) => document.getElementById(id);

/** `kind` is a tag and its classes, as in "p.hint". */
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.map((child) => (child instanceof Node ? child : inert(String(child)))));
  return node;
}

// A direction override in the model's text could show the digits of an answer backwards.
const inert = (text) => text.replace(REORDERING, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);

/** Only the server's `forced` and `source` make a mark, never the look of a text. */
export function spanNodes({ text, forced, source }) {
  if (source === "host") return [Object.assign(element("span.host", text), { title: "olddog's own words" })];
  if (!forced) return [element("span", text)];
  const [, before, answer, after] = text.match(/^(\s*)(.*?)(\s*)$/s);
  const isFault = /^(⟦|⟨|✨|\[\[|<|==>)?![a-z]+(⟧|⟩|\]\]|>)?$/.test(answer);
  const mark = element(isFault ? "mark.fault" : "mark", answer);
  mark.title = "Forced by the socket";
  return [before, mark, after];
}

export const count = (number) => number.toLocaleString("en");

export const dotted = (word) => [24, 16, 8, 0].map((shift) => (word >>> shift) & 255).join(".");

export async function call(path, body, signal) {
  const key = sessionStorage.getItem("key");
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    signal,
  });
  if (response.ok) return response;
  const said = await response.json().catch(() => null);
  const message = said?.error?.message ?? `HTTP ${response.status} ${response.statusText}`;
  throw Object.assign(new Error(message), { status: response.status, said });
}
