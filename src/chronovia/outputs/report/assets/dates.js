// What the panel says of dates: of a segment, a named road, a place to look and a contradiction.

import { chart, curve, dots, keys, rule } from "./chart.js";
import { data } from "./data.js";
import { headline, html, pairs, present, range } from "./dom.js";
import { linesOfNamed } from "./relations.js";
import { byPeriod, numberColumn, table, textColumn } from "./table.js";
import {
  kilometres,
  number,
  overTime,
  percent,
  periodEnd,
  position,
  rough,
  shownYears,
  unpacked,
  year,
  yearRange,
} from "./words.js";

/** A likely year with its 80% range, from the columns of a table that begin with `prefix`. */
export const estimate = (table, prefix, row) =>
  [`${prefix}_early`, prefix === "year" ? prefix : `${prefix}_year`, `${prefix}_late`].map((name) => table[name][row]);
export const withRange = ([early, likely, late]) =>
  year(early) === year(late) ? year(likely) : `${year(likely)} (${yearRange(early, late)})`;

export function dateHeadline([early, likely, late], words) {
  const range = year(early) === year(late) ? "The 80% range is that one year." : `80% range: ${yearRange(early, late)}`;
  return [headline(year(likely), words), html("p", { class: "range" }, range)];
}

const orderOf = (line) => rough(data.dates.order[line]);

/** A segment's date in a few words. */
export const dateTip = (line) =>
  data.dates.year ? withRange(estimate(data.dates, "year", line)) : `order ${orderOf(line)}`;

/** The same for closing, where a year is missing if it would lie past the end of the study. */
function closingRange([early, likely, late]) {
  if (!present(early)) return "not by the end";
  if (!present(likely)) return `probably not by the end, but perhaps from ${year(early)}`;
  return present(late) ? withRange([early, likely, late]) : `${year(likely)} (${year(early)} to after the end)`;
}

export const closingOf = (line) => closingRange(estimate(data.dates, "closing", line));

function openingChart(series, step, width) {
  const { blue, orange } = data.looks.colours;
  const years = shownYears();
  const [opened, inUse] = [series.opened, series.in_use ?? []].map(unpacked);
  const marks = [
    rule(years[step]),
    curve(years, opened, blue),
    series.in_use && curve(years, inUse, orange, true),
    dots([years[step]], [opened[step]], blue, 4),
  ];
  return chart({ width, height: 110, years, marks, about: "The chance that it had opened, over time" });
}

function whyOf(line) {
  const { first, end, start, reason, reasons, years } = data.dates.why;
  const moved = (shift) =>
    `${number(Math.abs(shift))} ${Math.abs(shift) === 1 ? "year" : "years"} ${shift < 0 ? "earlier" : "later"}`;
  const columns = [
    textColumn("What moved it", "", (i) => reasons[reason[i]]),
    numberColumn("By", "", (i) => years[i], moved),
  ];
  const rows = range(first[line], end[line]);
  return html(
    "div",
    { class: "why" },
    html("h5", {}, "Why that year?"),
    html("p", {}, `A road of which nothing is known would be put at about ${year(start[line])}.`),
    rows.length > 0 && table(columns, rows),
  );
}

export function datesOfRoad(map, line, width) {
  const { dates, values, named } = data;
  const { blue, orange } = data.looks.colours;
  const series = Object.fromEntries(
    ["opened", "in_use"].filter((name) => values[name]).map((name) => [name, overTime(values[name], line)]),
  );
  const names = range(0, named?.name.length ?? 0).filter((row) => linesOfNamed(row).includes(line));
  const here = (kind, places) =>
    range(0, places?.x.length ?? 0)
      .filter((row) => places.segment[row] === data.roads.segment[line])
      .map((row) => html("div", {}, map.link({ kind, row })));
  const [doubts, places] = [here("contradiction", data.contradictions), here("survey", data.survey)];
  const facts = pairs([
    ["Part of", names.length > 0 && names.map((row) => html("div", {}, map.link({ kind: "named", row })))],
    ["Basis", dates.basis[line]],
    ["Closed", dates.closing_year && closingOf(line)],
    ["In doubt", doubts.length > 0 && doubts],
    ["Worth dating", places.length > 0 && places],
  ]);
  if (!dates.year)
    return [headline(orderOf(line), "in the likely order, from 0 (the first road) to 1 (the last)"), facts];
  const chance = (values, word) =>
    values && map.timed((step) => `${rough(values[step])} ${word} ${periodEnd(data.shown[step])}`);
  return [
    dateHeadline(estimate(dates, "year", line), "is its likely year of opening"),
    facts,
    whyOf(line),
    map.timed((step) => openingChart(series, step, width), html("div", { class: "chart" })),
    series.in_use &&
      keys([
        ["had opened", blue],
        ["in use", orange, true],
      ]),
    pairs([
      ["Chance of having opened", chance(series.opened, "by")],
      ["Chance of being in use", chance(series.in_use, "in")],
    ]),
    byPeriod(
      "Chances by period",
      [
        ["Opened", series.opened],
        ["In use", series.in_use],
      ].filter(([, values]) => values),
      rough,
    ),
  ];
}

export function aboutNamed(_map, { row }) {
  const { named } = data;
  const isDated = present(named.year[row]);
  return [
    isDated && dateHeadline(estimate(named, "year", row), "is the likely year by which half of it was open"),
    named.in_stages?.[row] &&
      html("p", { class: "notice" }, "It was probably built in stages, so one year does not describe it."),
    pairs([
      ["First part", isDated && withRange(estimate(named, "first", row))],
      ["Last part", isDated && withRange(estimate(named, "last", row))],
      ["Length", kilometres(named.length_km[row])],
    ]),
    html("p", { class: "quiet screen" }, "Select a stretch of it for that stretch’s own date and reasons."),
  ];
}

/** A link to the segment of a row of places, unless the map is simplified and does not hold it. */
export function segmentLink(map, places, row) {
  const line = data.roads.segment.indexOf(places.segment[row]);
  return line < 0 ? String(places.segment[row] ?? "") : map.link({ kind: "road", row: line });
}

export function aboutSurvey(map, { row }) {
  const { survey } = data;
  return [
    headline(
      percent(survey.gain[row]),
      "of the map’s uncertainty would go with one date here, once the places before it are dated",
    ),
    pairs([
      ["Road", segmentLink(map, survey, row)],
      ["Position", position(survey.lon[row], survey.lat[row])],
    ]),
  ];
}

/** What the other roads suggest for the item in a row of the contradictions. */
export function expectedOf(row) {
  const { expected_early: early, expected: likely, expected_late: late, about } = data.contradictions;
  return about[row] === "closing"
    ? `closed: ${closingRange([early[row], likely[row], late[row]])}`
    : `opened ${withRange([early[row], likely[row], late[row]])}`;
}

export const fateOf = (row) => (data.contradictions.set_aside[row] ? "set aside" : "still used");
export const chanceOf = (row) =>
  data.contradictions.chance[row] < 0.001 ? "under 0.1%" : percent(data.contradictions.chance[row]);

export function aboutContradiction(map, { row }) {
  const { contradictions } = data;
  return [
    html("p", { class: "notice" }, `This disagrees with the dates around it, and was ${fateOf(row)}.`),
    pairs([
      ["It says", contradictions.says[row]],
      ["The rest suggests", expectedOf(row)],
      ["Its chance", chanceOf(row)],
      ["Row of the evidence", contradictions.row[row]],
      ["Road", segmentLink(map, contradictions, row)],
    ]),
  ];
}
