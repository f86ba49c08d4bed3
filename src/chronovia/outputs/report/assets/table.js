// Tables, and long lists shown a page at a time.
//
// A column has a `heading`, and gives a row's `text`. It may also give the `cell` to show in place of
// that, the `value` to sort by, a `look` and a sentence `about` itself.

import { fill, html, own, pairs, present, range } from "./dom.js";
import { number, plain, shownYears, year } from "./words.js";

const ROWS_ON_A_PAGE = 10;
const ROWS_PRINTED = 2000;

const isBlank = (value) => !present(value) || value === "";

export const textColumn = (heading, about, text, cell) => ({ heading, about, text, cell, look: "text" });
export const numberColumn = (heading, about, value, write = number) => ({
  heading,
  about,
  value,
  text: (row) => write(value(row)),
  look: "number",
});
export const yearColumn = (heading, about, value) => numberColumn(heading, about, value, year);

export function table(columns, rows, heading = (column) => html("th", { class: column.look }, column.heading)) {
  const cell =
    (row) =>
    ({ look, text, cell }) =>
      html("td", { class: look }, cell?.(row) || own(text(row) ?? ""));
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, columns.map(heading))),
    html(
      "tbody",
      {},
      rows.map((row) => html("tr", {}, columns.map(cell(row)))),
    ),
  );
}

/** A folded table of probabilities by period. Each of the `series` is [heading, values]. */
export function byPeriod(summary, series, write) {
  const years = shownYears();
  const columns = series.map(([heading, values]) => numberColumn(heading, "", (i) => values[i], write));
  return html(
    "details",
    {},
    html("summary", {}, summary),
    table([textColumn("By", "", (i) => year(years[i])), ...columns], range(0, years.length)),
  );
}

/** Give a `node` that can `show` a list a page at a time. On paper, it shows up to `printed` items. */
export function pager(size, printed, noun, draw) {
  const [body, status] = [html("div"), html("span", { role: "status" })];
  let [items, first] = [[], 0];
  const drawFrom = (start, count) => {
    const end = Math.min(start + count, items.length);
    fill(body, draw(items.slice(start, end)));
    fill(status, items.length > count && `${number(start + 1)}–${number(end)} of ${number(items.length)} ${noun}`);
  };
  const turn = (pages) => {
    first += pages * size;
    drawFrom(first, size);
    [back.disabled, next.disabled] = [first === 0, first + size >= items.length];
    back.hidden = next.hidden = items.length <= size;
    if (pages && (back.disabled || next.disabled)) (back.disabled ? next : back).focus({ preventScroll: true });
  };
  const back = html("button", { click: () => turn(-1) }, "Previous");
  const next = html("button", { click: () => turn(1) }, "Next");
  addEventListener("beforeprint", () => drawFrom(0, printed));
  addEventListener("afterprint", () => turn(0));
  const show = (list) => {
    [items, first] = [list, 0];
    turn(0);
  };
  return { node: [body, html("div", { class: "pager" }, status, back, next)], show };
}

const alphabetically = new Intl.Collator("en", { numeric: true }).compare;

/** Sort rows by a column, rising (1) or falling (-1). Blanks come last either way. */
function sorted(rows, { text, value = text }, direction) {
  const compare = (a, b) => (typeof a === "string" ? alphabetically(a, b) : a - b);
  const keyed = rows.map((row) => [row, value(row)]);
  const filled = keyed.filter(([, key]) => !isBlank(key)).sort(([, a], [, b]) => direction * compare(a, b));
  return [...filled, ...keyed.filter(([, key]) => isBlank(key))].map(([row]) => row);
}

/**
 * Fill a node with a table of `count` rows that can be sorted, filtered by any of its text, and
 * narrowed to one of the rows' `groups`. Columns that are empty throughout are left out.
 */
export function browse(node, offered, count, { groups = [], size = ROWS_ON_A_PAGE, printed = ROWS_PRINTED } = {}) {
  const all = range(0, count);
  const columns = offered.filter((column) => column && all.some((row) => !isBlank(column.text(row))));
  const chosen = { group: null, column: null, direction: 1 };
  const words = [];
  const wordsOf = (row) => {
    words[row] ??= plain(columns.map(({ text }) => text(row) || "").join("\n"));
    return words[row];
  };

  const choose = (changes) => {
    const { group, column, direction } = Object.assign(chosen, changes);
    const wanted = plain(input.value).trim();
    const kept = all.filter(
      (row) => (group === null || groups[row] === group) && (!wanted || wordsOf(row).includes(wanted)),
    );
    const tests = [group !== null && `are “${group}”`, wanted && `hold “${input.value.trim()}”`].filter(Boolean);
    fill(
      filtered,
      tests.length > 0 && `Only the rows that ${tests.join(" and ")}: ${number(kept.length)} of ${number(count)}.`,
    );
    for (const [name, button] of buttons) button.setAttribute("aria-pressed", name === group);
    pages.show(column ? sorted(kept, column, direction) : kept);
  };
  const heading = (column, index) => {
    const isSorted = column === chosen.column;
    const click = () => {
      choose({ column, direction: isSorted ? -chosen.direction : 1 });
      node.querySelectorAll("th button")[index].focus();
    };
    const order = isSorted && (chosen.direction > 0 ? "ascending" : "descending");
    const button = html("button", { class: "link", title: column.about, click }, column.heading);
    return html("th", { class: column.look, "aria-sort": order }, button, column.below);
  };

  const counts = new Map([[null, count]]);
  for (const group of groups) counts.set(group, (counts.get(group) ?? 0) + 1);
  const button = (group, rows) =>
    html("button", { click: () => choose({ group }) }, `${group ?? "all"} · ${number(rows)}`);
  const buttons = new Map(counts.size > 1 ? [...counts].map(([group, rows]) => [group, button(group, rows)]) : []);
  const input = html("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter the rows",
    input: () => choose({}),
  });
  const filtered = html("p", { class: "quiet filtered", role: "status" });
  const pages = pager(size, printed, "rows", (rows) =>
    html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": "Table" }, table(columns, rows, heading)),
  );
  const meanings = pairs(columns.map(({ heading, about }) => [heading, about]));
  fill(
    node,
    count > size && html("div", { class: "filters" }, [...buttons.values()], input),
    filtered,
    pages.node,
    html("details", { class: "columns" }, html("summary", {}, "What the columns mean"), meanings),
  );
  choose({});
}
