// The evidence's curves and the tables below the map. Each is drawn only if the template has left a place for it.

import { fitted } from "./chart.js";
import { data } from "./data.js";
import { evidenceChart, findSpots } from "./details.js";
import { $, fill, html, range } from "./dom.js";
import { filteredTable, paged, pagedTable } from "./table.js";
import { dateOf, fixed, nameOf, number, periodEnd, takesPart } from "./words.js";

export function drawEvidenceCurves(map) {
  const { evidence } = data;
  const scored = range(0, evidence.x.length).filter((row) => evidence.probability[row] >= 0);
  const spots = findSpots(scored).sort((a, b) => b.length - a.length);
  const figure = (rows) =>
    html(
      "figure",
      {},
      map.link("evidence", rows[0], nameOf(evidence, rows[0]) + (rows.length > 1 ? ` and ${rows.length - 1} more` : "")),
      fitted(html("div", { class: "chart" }), (width) => evidenceChart(rows, width, 96)),
    );
  const size = innerWidth > 760 ? 18 : 6;
  fill($("evidence-curves"), paged(spots, size, (some) => html("div", { class: "multiples" }, some.map(figure)), "find spots"));
}

export function drawTables(map) {
  const { sites, evidence, repairs, stability } = data;
  const placeColumns = (kind, places, outcome) => [
    ["Row", (row) => String(places.row[row]), "number"],
    ["Name", (row) => (places.placed[row] ? map.link(kind, row) : nameOf(places, row))],
    ["Outcome", (row) => outcome[row]],
    ["Id", (row) => (places.id[row] === nameOf(places, row) ? "" : places.id[row])],
    ["Date", (row) => dateOf(places, row)],
    ["Period ending", (row) => periodEnd(places.period[row])],
  ];
  const words = (places) => (row) => `${places.name[row] ?? ""}\n${places.id[row]}`;

  const siteColumns = [
    ...placeColumns("site", sites, sites.role),
    ["Last rank", (row) => sites.rank[row]],
    ["Link (km)", (row) => number(sites.link_km[row], 2), "number"],
    ["Expected children", (row) => takesPart(row) && number(sites.expected_children[row], 2), "number"],
  ];
  filteredTable($("sites-table"), siteColumns, sites.role, words(sites));

  if (evidence) {
    const outcome = evidence.id.map((_, row) => (evidence.reason ? evidence.reason[row] || "scored" : "not validated"));
    const columns = [
      ...placeColumns("evidence", evidence, outcome),
      ["Probability", (row) => fixed(evidence.probability?.[row]), "number"],
      ["Percentile", (row) => number(evidence.percentile?.[row], 2), "number"],
      ["Nearest site (km)", (row) => number(evidence.site_km?.[row], 1), "number"],
    ];
    filteredTable($("evidence-table"), columns, outcome, words(evidence));
  }
  if (repairs.kind.length) {
    const drawn = new Set([...data.mended.row, ...data.components.row]);
    const columns = [
      ["Kind", (row) => (drawn.has(row) ? map.link("repair", row, repairs.kind[row]) : repairs.kind[row])],
      ["Source feature", (row) => repairs.road[row]],
      ["Length (km)", (row) => number(repairs.length_km[row], 3), "number"],
      ["Note", (row) => repairs.note[row], "long"],
    ];
    filteredTable($("repairs-table"), columns, repairs.kind, (row) => `${repairs.road[row] ?? ""}\n${repairs.note[row] ?? ""}`);
  }
  if ($("stability-table")) {
    const columns = [
      ["Site", (i) => map.link("site", stability.site[i])],
      ["Squared change × km", (i) => number(stability.squared_change_km[i], 1), "number"],
      ["Largest squared change", (i) => number(stability.max_squared_change[i], 3), "number"],
    ];
    fill($("stability-table"), pagedTable(columns, range(0, stability.site.length)));
  }
}
