// Finds a site or an item of evidence by its name or id, or a segment by its number.

import { data } from "./data.js";
import { $, fill, html, own } from "./dom.js";
import { dateOf, nameOf, periodEnd, plain } from "./words.js";

function matches(query) {
  const wanted = plain(query).trim();
  if (!wanted) return [];
  const found = [];
  for (const [kind, places] of [["site", data.sites], ["evidence", data.evidence]]) {
    if (!places) continue;
    places.words ??= places.id.map((id, row) => `\n${plain(places.name[row])}\n${plain(id)}\n`);
    places.words.forEach((words, row) => {
      if (!words.includes(wanted) || (places.first && places.first[row] !== row)) return;
      const closeness = words.includes(`\n${wanted}\n`) + words.includes(`\n${wanted}`);
      found.push({ kind, row, closeness, name: nameOf(places, row), hint: dateOf(places, row) || periodEnd(places.period[row]) });
    });
  }
  const segment = Number(wanted.match(/^(?:segment\s*)?(\d+)$/)?.[1]);
  const line = data.roads.segment.indexOf(segment);
  if (line >= 0) found.push({ kind: "road", row: line, closeness: 2, name: `Segment ${segment}`, hint: "" });
  return found.sort((a, b) => b.closeness - a.closeness).slice(0, 8);
}

export function wireSearch(choose) {
  const [input, list] = [$("search"), $("found")];
  let [found, active] = [[], 0];
  const open = (is) => {
    list.hidden = !is;
    input.setAttribute("aria-expanded", is);
    input.setAttribute("aria-activedescendant", is && found.length ? `found-${active}` : "");
  };
  const take = ({ kind, row }) => {
    open(false);
    choose({ kind, row });
  };
  const show = () => {
    const option = (match, i) =>
      html(
        "li",
        { id: `found-${i}`, role: "option", "aria-selected": String(i === active), click: () => take(match) },
        own(match.name),
        html("span", { class: "quiet" }, match.kind === "evidence" && " evidence", " ", match.hint),
      );
    fill(list, found.length ? found.map(option) : html("li", { class: "quiet", role: "option", "aria-disabled": "true" }, "Nothing has that name."));
    open(input.value.trim() !== "");
  };
  const refresh = () => {
    [found, active] = [matches(input.value), 0];
    show();
  };
  input.addEventListener("input", refresh);
  input.addEventListener("focus", refresh);
  input.addEventListener("blur", () => open(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the list would close first
  input.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!found.length) return;
    if (event.key === "Enter") take(found[active]);
    if (!move) return;
    event.preventDefault();
    active = (active + move + found.length) % found.length;
    show();
  });
}
