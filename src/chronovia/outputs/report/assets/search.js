// Finds a named road, a site or an item of evidence by its name or id, or a segment by its number.

import { data } from "./data.js";
import { fill, html, own } from "./dom.js";
import { titleOf } from "./selection.js";
import { dateOf, number, periodEnd, plain, year } from "./words.js";

const MOST_FOUND = 50;

/** Those of the `rows` of one kind whose name or id holds the text. */
function matching(kind, rows, wanted, hint) {
  if (!rows) return [];
  rows.words ??= rows.name.map((name, row) => `\n${plain(name)}\n${plain(rows.id?.[row])}\n`);
  return rows.words.flatMap((words, row) => {
    if (!words.includes(wanted)) return [];
    return { kind, row, hint, closeness: words.includes(`\n${wanted}\n`) + words.includes(`\n${wanted}`) };
  });
}

const dateHint = (places, row) => dateOf(places, row) || periodEnd(places.period[row]);
export const sitesNamed = (wanted) => matching("site", data.sites, wanted, (row) => dateHint(data.sites, row));

export function everything(wanted) {
  const line = data.roads.segment.indexOf(Number(wanted.match(/^(?:segment\s*)?(\d+)$/)?.[1]));
  return [
    ...matching("named", data.named, wanted, (row) => `road ${year(data.named.year[row])}`),
    ...sitesNamed(wanted),
    ...matching("evidence", data.evidence, wanted, (row) => `evidence ${dateHint(data.evidence, row)}`),
    ...(line < 0 ? [] : [{ kind: "road", row: line, closeness: 2, hint: () => "" }]),
  ];
}

/** Give a search box a list of what `find` gives for its text, from which the reader can `choose`. */
export function wireSearch(input, find, choose) {
  const list = html("ul", {
    id: `${input.id}-found`,
    class: "found",
    role: "listbox",
    "aria-label": "Matches",
    hidden: "",
    tabindex: -1,
  });
  input.after(list);
  const attributes = {
    role: "combobox",
    "aria-controls": list.id,
    "aria-expanded": "false",
    autocomplete: "off",
    dir: "auto",
  };
  for (const attribute of Object.entries(attributes)) input.setAttribute(...attribute);

  let [found, total, active] = [[], 0, 0];
  const open = (isOpen) => {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
    input.setAttribute("aria-activedescendant", isOpen && found.length ? `${list.id}-${active}` : "");
  };
  const take = ({ kind, row }) => {
    open(false);
    choose({ kind, row });
  };
  const option = (match, i) =>
    html(
      "li",
      { id: `${list.id}-${i}`, role: "option", "aria-selected": String(i === active), click: () => take(match) },
      own(titleOf(match)),
      html("span", { class: "quiet" }, " ", match.hint(match.row)),
    );
  const show = () => {
    const counted =
      total > found.length
        ? `The first ${found.length} of ${number(total)} matches. Type more to narrow them.`
        : `${total} matches`;
    const remark = total ? total > 6 && counted : "Nothing has that name.";
    fill(
      list,
      found.map(option),
      remark && html("li", { class: "quiet", role: "option", "aria-disabled": "true" }, remark),
    );
    open(input.value.trim() !== "");
  };
  const refresh = () => {
    const wanted = plain(input.value).trim();
    const all = wanted ? find(wanted).sort((a, b) => b.closeness - a.closeness) : [];
    [found, total, active] = [all.slice(0, MOST_FOUND), all.length, 0];
    show();
  };
  input.addEventListener("input", refresh);
  input.addEventListener("click", refresh);
  input.addEventListener("blur", () => open(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the list would close first
  input.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && found.length) take(found[active]);
    if (!move || !found.length) return;
    event.preventDefault();
    active = (active + move + found.length) % found.length;
    show();
    list.children[active].scrollIntoView({ block: "nearest" });
  });
}
