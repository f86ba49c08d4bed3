// Tables, and long lists shown a page at a time. A column is [heading, row => content, class].

import { fill, html, own, present, quiet, range } from "./dom.js";
import { number, plain } from "./words.js";

export function table(columns, rows, attributes = () => ({})) {
  const cell = (content) => (typeof content === "string" ? own(content) : content);
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, columns.map(([heading, , look]) => html("th", { class: look }, heading)))),
    html("tbody", {}, rows.map((row) => html("tr", attributes(row), columns.map(([, of, look]) => html("td", { class: look }, cell(of(row))))))),
  );
}

export function paged(items, size, draw, noun = "rows") {
  const [body, position] = [html("div"), html("span", { role: "status" })];
  let first = 0;
  const turn = (pages) => {
    first += pages * size;
    const last = Math.min(first + size, items.length);
    fill(body, draw(items.slice(first, last)));
    fill(position, `${number(first + 1)}–${number(last)} of ${number(items.length)} ${noun}`);
    [back.disabled, next.disabled] = [first === 0, last === items.length];
    if (pages && (back.disabled || next.disabled)) (back.disabled ? next : back).focus({ preventScroll: true });
  };
  const back = html("button", { click: () => turn(-1) }, "Previous");
  const next = html("button", { click: () => turn(1) }, "Next");
  turn(0);
  return [body, items.length > size && html("div", { class: "pager" }, position, back, next)];
}

/** A long table, without the columns that are empty throughout. */
export function pagedTable(columns, rows) {
  const used = columns.filter(([, of]) => rows.some((row) => present(of(row)) && of(row) !== ""));
  if (!rows.length) return quiet("No row matches.");
  return paged(rows, 10, (some) => html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": "Table" }, table(used, some)));
}

/** A table that can be narrowed to one group of rows, or to those whose `words` hold some text. */
export function filteredTable(node, columns, groups, words) {
  const counts = new Map([[null, groups.length]]);
  for (const group of groups) counts.set(group, (counts.get(group) ?? 0) + 1);
  const body = html("div");
  let chosen = null;
  const show = () => {
    const wanted = plain(input.value).trim();
    const kept = (row) => (chosen === null || groups[row] === chosen) && (!wanted || plain(words(row)).includes(wanted));
    for (const [i, group] of [...counts.keys()].entries()) buttons[i].setAttribute("aria-pressed", group === chosen);
    fill(body, pagedTable(columns, range(0, groups.length).filter(kept)));
  };
  const choose = (group) => {
    chosen = group;
    show();
  };
  const buttons = [...counts].map(([group, count]) =>
    html("button", { click: () => choose(group) }, `${group ?? "all"} · ${number(count)}`),
  );
  const input = html("input", { type: "search", placeholder: "Filter", "aria-label": "Filter the rows", input: show });
  fill(node, html("div", { class: "filters" }, buttons, input), body);
  show();
}
