// The evidence's curves and the tables of inputs. Each is drawn only if the page has a place for it.

import { data } from "./data.js";
import { $, fill, html, present } from "./dom.js";
import { drawContradictions, drawNamedRoads, drawSurvey } from "./findings.js";
import { wireJourneyForm } from "./journey.js";
import { findSpots } from "./relations.js";
import { evidenceChart } from "./spread.js";
import { browse, numberColumn, pager, textColumn, yearColumn } from "./table.js";
import { dateOf, decimals, fixed, nameOf, takesPart } from "./words.js";

function drawEvidenceCurves(map) {
  const figure = (rows) =>
    html(
      "figure",
      {},
      map.link(
        { kind: "evidence", row: rows[0] },
        nameOf(data.evidence, rows[0]) + (rows.length > 1 ? ` and ${rows.length - 1} more` : ""),
      ),
      html("div", { class: "chart" }, evidenceChart(rows, 170, 96)),
    );
  const size = innerWidth > 760 ? 12 : 6;
  const pages = pager(size, 12, "find spots", (spots) => html("div", { class: "multiples" }, spots.map(figure)));
  pages.show(findSpots().sort((a, b) => b.length - a.length));
  fill($("evidence-curves"), pages.node);
}

function placeColumns(map, kind, places, outcome) {
  const name = (row) => nameOf(places, row);
  const middle = (row) =>
    present(places.year_to[row]) && ((places.year_from[row] ?? places.year_to[row]) + places.year_to[row]) / 2;
  const earliest = kind === "site" ? " A site with several rows has the earliest of their dates." : "";
  return [
    {
      ...numberColumn("Row", "Where it stands in your file.", (row) => places.rows[row][0]),
      text: (row) => places.rows[row].join(", "),
    },
    textColumn("Name", "Select it to see it on the map.", name, (row) => places.placed[row] && map.link({ kind, row })),
    outcome,
    textColumn("Id", "Its id, where that differs from its name.", (row) =>
      places.id[row] === name(row) ? "" : places.id[row],
    ),
    {
      ...textColumn("Date", `The date as it was understood. A range sorts by its middle.${earliest}`, (row) =>
        dateOf(places, row),
      ),
      value: middle,
    },
    yearColumn(
      "Period ending",
      "The last year of the period in which it counts.",
      (row) => data.boundaries[places.period[row]],
    ),
  ];
}

function drawSites(map) {
  const { sites } = data;
  const outcome = textColumn(
    "Outcome",
    "Its part in the spread of status, as explained above.",
    (row) => sites.role[row],
  );
  const columns = [
    ...placeColumns(map, "site", sites, outcome),
    textColumn("Last rank", "Its rank in the last period.", (row) => sites.rank[row]),
    numberColumn(
      "Link (km)",
      "How far it lies from the road that it is linked to.",
      (row) => sites.link_km[row],
      decimals(2),
    ),
    numberColumn(
      "Expected children",
      "To how many sites it is expected to have passed its status directly.",
      (row) => takesPart(row) && sites.expected_children[row],
      decimals(2),
    ),
  ];
  browse($("sites-table"), columns, sites.id.length, { groups: sites.role });
}

function drawEvidence(map) {
  const { evidence } = data;
  const groups = evidence.id.map((_, row) => (evidence.reason ? evidence.reason[row] || "scored" : "not validated"));
  const outcome = textColumn(
    "Outcome",
    "Whether the spread of status was scored on it, or why not.",
    (row) => groups[row],
  );
  const probability = (row) => evidence.probability?.[row] >= 0 && evidence.probability[row];
  const columns = [
    ...placeColumns(map, "evidence", evidence, outcome),
    evidence.kind?.some((kind) => kind !== "in use") &&
      textColumn("Kind", "What it says of the road at that date.", (row) => evidence.kind[row]),
    textColumn("In the dating", "Whether it helped to date its road, or why not.", (row) => evidence.dating?.[row]),
    numberColumn(
      "Probability",
      "The highest probability of spread among the roads nearby, by the end of its period.",
      probability,
      fixed,
    ),
    numberColumn(
      "Percentile",
      "The share of ordinary road that has a lower probability in that period.",
      (row) => evidence.percentile?.[row],
      decimals(2),
    ),
    numberColumn(
      "Nearest site (km)",
      "The straight distance to the nearest site that takes part.",
      (row) => evidence.site_km?.[row],
      decimals(1),
    ),
  ];
  browse($("evidence-table"), columns, groups.length, { groups });
}

function drawRepairs(map) {
  const { repairs } = data;
  const drawn = new Set([...data.mended.row, ...data.components.row]);
  const columns = [
    textColumn(
      "Kind",
      "What was changed in the road map, or found there.",
      (row) => repairs.kind[row],
      (row) => drawn.has(row) && map.link({ kind: "repair", row }),
    ),
    textColumn("Source feature", "The id of the line in your road map.", (row) => repairs.road[row]),
    numberColumn("Length (km)", "The length of road concerned.", (row) => repairs.length_km[row], decimals(3)),
    textColumn("Note", "The same in words.", (row) => repairs.note[row]),
  ];
  browse($("repairs-table"), columns, repairs.kind.length, { groups: repairs.kind });
}

function drawStability(map) {
  const { site, squared_change_km: total, max_squared_change: most } = data.stability;
  const columns = [
    textColumn(
      "Site",
      "The site that was left out.",
      (i) => nameOf(data.sites, site[i]),
      (i) => map.link({ kind: "site", row: site[i] }),
    ),
    numberColumn(
      "Squared change × km",
      "How much the whole map changes: each road’s change in probability, squared, times its length, summed over the periods.",
      (i) => total[i],
      decimals(1),
    ),
    numberColumn(
      "Largest squared change",
      "How much the most affected road changes, from 0 to 1.",
      (i) => most[i],
      decimals(3),
    ),
  ];
  browse($("stability-table"), columns, site.length, { printed: 20 });
}

export const SECTIONS = {
  "named-table": drawNamedRoads,
  "journey-form": wireJourneyForm,
  "contradictions-table": drawContradictions,
  "survey-table": drawSurvey,
  "evidence-curves": drawEvidenceCurves,
  "sites-table": drawSites,
  "evidence-table": drawEvidence,
  "repairs-table": drawRepairs,
  "stability-table": drawStability,
};
