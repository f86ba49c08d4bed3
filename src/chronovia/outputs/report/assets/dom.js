// Builds elements. Children that are strings become text nodes, so no text is ever parsed as markup.

export const $ = (id) => document.getElementById(id);
export const range = (from, to) => Array.from({ length: Math.max(0, to - from) }, (_, i) => from + i);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
export const smallest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
export const present = (value) => value !== null && value !== undefined && value !== false;

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(present));
  return node;
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (present(value)) node.setAttribute(name, value);
  }
  return fill(node, children);
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** A user's text, kept from reordering its neighbours if it runs right to left. */
export const own = (text) => html("bdi", {}, text);
export const link = (text, click) => html("button", { class: "link", click }, own(text));
export const quiet = (...text) => html("p", { class: "quiet" }, text);

export const headline = (value, words) => html("p", { class: "headline" }, html("strong", {}, value), " ", words);

/** A list of [label, value], without the pairs that have no value. */
export function pairs(rows) {
  const known = rows.filter(([, value]) => present(value) && value !== "");
  return html(
    "dl",
    { class: "pairs" },
    known.map(([label, value]) => [html("dt", {}, label), html("dd", {}, own(value))]),
  );
}
