// From A to B: the boxes in which to name two sites, and the answer in the panel.

import { data } from "./data.js";
import { dateHeadline } from "./dates.js";
import { $, fill, html, pairs, present, quiet, range } from "./dom.js";
import { journeyOf, stretchEnds } from "./joining.js";
import { linesOfNamed } from "./relations.js";
import { sitesNamed, wireSearch } from "./search.js";
import { kilometres, nameOf } from "./words.js";

const siteBox = (id, label) => html("input", { id, type: "search", placeholder: label, "aria-label": label });

export function wireJourneyForm(map) {
  const ends = [];
  const box = (label, end) => {
    const input = siteBox(`journey-${label.toLowerCase()}`, label);
    const finder = html("div", { class: "finder" }, input);
    input.addEventListener("input", () => {
      ends[end] = null;
    });
    wireSearch(input, sitesNamed, ({ row }) => {
      [ends[end], input.value] = [row, nameOf(data.sites, row)];
      if (!present(ends[1 - end])) return $("journey-form").querySelectorAll("input")[1 - end].focus();
      map.goTo({ kind: "journey", row: ends[0], to: ends[1] });
      map.focusPanel();
    });
    return finder;
  };
  fill($("journey-form"), ["From", "To"].map(box));
}

/** The part of a site's panel that asks for a second site. */
export function journeyFrom(map, row) {
  if (!data.histories || data.histories.siteNode[row] < 0) return null;
  const input = siteBox("journey-on", "Name a second site");
  const finder = html("div", { class: "finder" }, input);
  wireSearch(input, sitesNamed, (to) => {
    map.goTo({ kind: "journey", row, to: to.row });
    map.focusPanel();
  });
  const click = () => map.update({ from: present(map.state.from) ? null : row });
  const button = map.follow(html("button", { click }, "or pick one on the map"), (node, { from }) =>
    node.setAttribute("aria-pressed", present(from)),
  );
  return html("div", { class: "onward screen" }, html("h4", {}, "When did a road first join it to…?"), finder, button);
}

export function aboutJourney(map, selected) {
  const { years, way, lines, problem } = journeyOf(selected);
  if (problem) return html("p", { class: "notice" }, problem);
  const { metres, siteNode, count, countForWay } = data.histories;
  const total = (values) => values.reduce((a, b) => a + b, 0);
  const length = total(way.map((stretch) => metres[stretch]));
  const onWay = new Set(lines);
  const carries = (row) =>
    total(
      linesOfNamed(row)
        .filter((line) => onWay.has(line))
        .map((line) => data.roads.metres[line]),
    ) >=
    length / 10;
  const roads = range(0, data.named?.name.length ?? 0).filter(carries);
  const nodes = new Set(
    way.flatMap((stretch, i) =>
      i ? [...stretchEnds(stretch)].filter((node) => stretchEnds(way[i - 1]).includes(node)) : [],
    ),
  );
  const sites = [...nodes].map((node) => siteNode.indexOf(node)).filter((row) => row >= 0);
  const links = (kind, rows) => rows.length > 0 && rows.flatMap((row, i) => [i > 0 && ", ", map.link({ kind, row })]);
  return [
    dateHeadline(years, "is the likely year in which a road first joined them"),
    html("h5", {}, "The likeliest way"),
    pairs([
      ["Length", kilometres(length / 1000)],
      ["Along", links("named", roads)],
      ["Past", links("site", sites)],
    ]),
    quiet(
      `The year comes from ${count} histories of the whole network, drawn at random. In each, it is that of the latest stretch on the earliest way.`,
      countForWay < count &&
        ` This page has room to choose the way from only ${countForWay} of them, so “chronovia when” may choose another. The years are the same.`,
    ),
  ];
}
