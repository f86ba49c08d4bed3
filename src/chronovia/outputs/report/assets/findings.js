// The tables of the dating step: named roads, contradictions and where to look next.

import { roundTicks, scale } from "./chart.js";
import { data } from "./data.js";
import { chanceOf, estimate, expectedOf, fateOf, segmentLink, withRange } from "./dates.js";
import { $, largest, present, range, smallest, svg } from "./dom.js";
import { browse, numberColumn, textColumn, yearColumn } from "./table.js";
import { decimals, nameOf, percent, position, year, yearRange } from "./words.js";

const AXIS_WIDTH = 330;

/** A column that draws each named road's range on one axis of time. */
function timeline(named) {
  const { blue, grey, ink, white } = data.looks.colours;
  const years = [named.first_year, named.year_early, named.year_late, named.last_year].flat().filter(present);
  const domain = [smallest(years), Math.max(largest(years), smallest(years) + 1)];
  const toX = scale({ domain }, 24, AXIS_WIDTH - 24);
  const ticks = roundTicks(...domain, 5).filter(Number.isInteger);
  const strip = (about, ...marks) =>
    svg(
      "svg",
      { viewBox: `0 0 ${AXIS_WIDTH} 22`, role: "img", "aria-label": about },
      svg("rect", { width: AXIS_WIDTH, height: 22, fill: white }),
      marks,
    );
  const line = (d, stroke, width) => svg("path", { d, stroke, "stroke-width": width });
  const cell = (row) => {
    const [early, likely, late] = estimate(named, "year", row).map(toX);
    return strip(
      withRange(estimate(named, "year", row)),
      ticks.map((tick) => svg("path", { class: "grid", d: `M${toX(tick)} 0v22` })),
      line(`M${toX(named.first_year[row])} 11H${toX(named.last_year[row])}`, grey, 1.2),
      line(`M${early} 11H${late}`, `${blue}80`, 10),
      line(`M${likely} 3v16`, ink, 2),
    );
  };
  return {
    heading: "On one axis",
    about:
      "The bar is the 80% range, and the upright stroke the likely year. The thin line runs from the likely year of its first part to that of its last.",
    look: "chart timeline",
    below: strip(
      "Years",
      ticks.map((tick) => svg("text", { x: toX(tick), y: 17, "text-anchor": "middle" }, year(tick))),
    ),
    text: (row) => year(named.year[row]),
    value: (row) => named.year[row],
    cell,
  };
}

export function drawNamedRoads(map) {
  const { named } = data;
  const width = (row) => named.year_late[row] - named.year_early[row];
  const dated = () => [
    yearColumn(
      "Likely year",
      "The year by which half of it is as likely as not to have been open.",
      (row) => named.year[row],
    ),
    {
      ...numberColumn(
        "80% range",
        "The true year should lie within it four times in five. It sorts by its width.",
        width,
      ),
      text: (row) => yearRange(named.year_early[row], named.year_late[row]),
    },
    timeline(named),
    yearColumn("First part", "The likely year of its oldest part.", (row) => named.first_year[row]),
    yearColumn("Last part", "The likely year of its newest part.", (row) => named.last_year[row]),
    {
      ...textColumn(
        "Built",
        "“In stages” if the ranges of two of its stretches do not overlap.",
        (row) => named.in_stages[row] && "in stages",
      ),
      look: "",
    },
  ];
  const columns = [
    textColumn(
      "Road",
      "Its name in your road map. Select it to see it on the map.",
      (row) => named.name[row],
      (row) => map.link({ kind: "named", row }),
    ),
    ...(data.dates.year ? dated() : []),
    numberColumn(
      "Length (km)",
      "The length of all the lines with that name.",
      (row) => named.length_km[row],
      decimals(1),
    ),
  ];
  browse($("named-table"), columns, named.name.length, { size: 20 });
}

export function drawContradictions(map) {
  const { contradictions: found } = data;
  const columns = [
    textColumn(
      "Item",
      "The road or the item of evidence. Select it to see it on the map.",
      (row) => found.item[row],
      (row) => map.link({ kind: "contradiction", row }),
    ),
    numberColumn(
      "Row",
      "Where it stands in your table of evidence.",
      (row) => found.row[row],
      (row) => String(row ?? ""),
    ),
    textColumn("It says", "Its own date, as it was understood.", (row) => found.says[row]),
    {
      ...textColumn("The rest suggests", "The road’s likely year and 80% range without it.", expectedOf),
      value: (row) => found.expected[row],
    },
    {
      ...numberColumn("Chance", "How probable such a date is, by the rest.", (row) => found.chance[row]),
      text: chanceOf,
    },
    textColumn("Outcome", "An item that was set aside did not move the roads around it.", fateOf),
  ];
  browse($("contradictions-table"), columns, found.item.length);
}

export function drawSurvey(map) {
  const { survey, sites } = data;
  const away = (row, site) => Math.hypot(sites.x[site] - survey.x[row], sites.y[site] - survey.y[row]);
  const placed = range(0, sites.x.length).filter((site) => sites.placed[site]);
  const near = Array.from(survey.x, (_, row) =>
    nameOf(
      sites,
      placed.reduce((best, site) => (away(row, site) < away(row, best) ? site : best)),
    ),
  );
  const columns = [
    {
      ...numberColumn(
        "Place",
        "Its rank. Each is chosen as if those before it had been dated.",
        (row) => survey.rank[row],
      ),
      look: "",
      cell: (row) => map.link({ kind: "survey", row }),
    },
    textColumn("Nearest site", "To help you find it.", (row) => near[row]),
    {
      ...numberColumn("Road", "The segment to date.", (row) => survey.segment[row], String),
      look: "",
      cell: (row) => segmentLink(map, survey, row),
    },
    textColumn("Position", "Its latitude and longitude.", (row) => position(survey.lon[row], survey.lat[row])),
    numberColumn(
      "Gain",
      "The share of the map’s uncertainty that one date here would remove.",
      (row) => survey.gain[row],
      percent,
    ),
  ];
  browse($("survey-table"), columns, survey.x.length);
}
