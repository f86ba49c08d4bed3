// What the panel says of the spread of the towns' status: along a road, to a site, and near a find.

import { chart, curve, dots, keys, ribbon, rule, triangles } from "./chart.js";
import { data } from "./data.js";
import { clamp, fill, headline, html, link, own, pairs, present, quiet } from "./dom.js";
import { parentsOf, USERS_LISTED, usersOf } from "./relations.js";
import { byPeriod, numberColumn, table, textColumn } from "./table.js";
import {
  by,
  fixed,
  kilometres,
  nameOf,
  number,
  overTime,
  periodEnd,
  reachedIn,
  shownYears,
  takesPart,
  unpacked,
  whole,
} from "./words.js";

const ROLES = {
  root: "A root: no earlier site reaches it, so no route leads to it.",
  never: "It was not reached within the periods, so it passes nothing on.",
  undated: "It has no date, and takes no part.",
  unattached: "No road is within reach, so it takes no part.",
};

const siteColumn = (map, heading, siteOf) =>
  textColumn(heading, "", null, (item) => map.link({ kind: "site", row: siteOf(item) }));

function spreadChart(series, step, width) {
  const { blue, orange } = data.looks.colours;
  const years = shownYears();
  const [p, mean, sd] = [series.p, series.mean ?? [], series.sd ?? []].map(unpacked);
  const side = (sign) => mean.map((value, i) => clamp(value + sign * sd[i], 0, 1));
  const marks = [
    rule(years[step]),
    series.mean && ribbon(years, side(-1), side(1), orange),
    series.mean && curve(years, mean, orange, true),
    curve(years, p, blue),
    dots([years[step]], [p[step]], blue, 4),
  ];
  return chart({ width, height: 124, years, marks, about: "Probability of spread over time" });
}

export function spreadAlong(map, line, width) {
  const { roads, values, words } = data;
  const { blue, orange } = data.looks.colours;
  const headings = { p: "Probability", mse: "Sensitivity", mean: "Mean", sd: "SD" };
  const series = Object.fromEntries(
    Object.keys(headings)
      .filter((name) => values[name])
      .map((name) => [name, overTime(values[name], line)]),
  );
  const isInformed = roads.informed[line] === 1;
  const isDrawn = series.mean?.some((value) => value > 0);
  const reached = (column) => column && (isInformed || isDrawn) && reachedIn(column[line]);
  const notice = isDrawn
    ? ` With the inputs as they are, ${words.uninformed} it. Some draws of the ensemble do use it.`
    : ` Since ${words.uninformed} it, this model says nothing about it.`;
  return [
    isInformed
      ? map.timed((step) =>
          headline(
            fixed(series.p[step]),
            `probability that the towns’ status had spread along it ${by(data.shown[step])}`,
          ),
        )
      : html("p", { class: "notice" }, html("strong", {}, "Not informed."), notice),
    (isInformed || isDrawn) && [
      map.timed((step) => spreadChart(series, step, width), html("div", { class: "chart" })),
      series.mean &&
        keys([
          ["model", blue],
          [`${data.layers.mean.name.toLowerCase()} ± SD`, orange, true],
        ]),
    ],
    isInformed && aboutUsers(map, line),
    pairs([
      ["Active by", isInformed && reached(roads.active_by)],
      ["Sensitivity", series.mse && map.timed((step) => fixed(series.mse[step]))],
      ["Ensemble", series.mean && map.timed((step) => `${fixed(series.mean[step])} ± ${fixed(series.sd[step])}`)],
      ...[10, 50, 90].map((level) => [`Mean ${level / 100} by`, reached(roads[`reaches_${level}`])]),
    ]),
    byPeriod(
      "Values by period",
      Object.entries(series).map(([name, row]) => [headings[name], row]),
      fixed,
    ),
  ];
}

function aboutUsers(map, line) {
  const { routes, sites, words } = data;
  const users = usersOf(line);
  const isLater = (site, step) => sites.period[site] > data.shown[step];
  const reached = ({ site }) =>
    map.follow(own(periodEnd(sites.period[site])), (node, { step }) =>
      node.classList.toggle("later", isLater(site, step)),
    );
  const columns = [
    siteColumn(map, "Route to", ({ site }) => site),
    { heading: "By", look: "number", cell: reached },
    numberColumn("Chance", "", ({ probability }) => probability, fixed),
  ];
  const listing = html("div", { class: "users" });
  const showAll = () => fill(listing, table(columns, users)).querySelectorAll("button")[USERS_LISTED].focus();
  const more = users.length > USERS_LISTED && link(`Show all ${number(users.length)}`, showAll);
  return [
    html("h5", {}, "Sites whose routes use it"),
    users.length > 0 && fill(listing, table(columns, users.slice(0, USERS_LISTED)), more),
    quiet(
      users.length > 0 && "A year in italics is after the period shown. ",
      routes.complete
        ? `${users.length ? "No other" : "No"} site’s route uses it with a chance of ${routes.least} or more. `
        : "This page holds only the likeliest routes. ",
      words.route_note,
    ),
  ];
}

export function spreadTo(map, row) {
  const { sites, stability } = data;
  const place = stability?.site.indexOf(row) ?? -1;
  return [
    ROLES[sites.role[row]] && html("p", {}, ROLES[sites.role[row]]),
    parentsOf(row).length > 0 && aboutParents(map, parentsOf(row)),
    pairs([
      ["Expected children", takesPart(row) && number(sites.expected_children[row], 2)],
      ["Expected descendants", takesPart(row) && number(sites.expected_descendants[row], 2)],
      [
        "Least stable",
        stability?.squared_change_km[place] > 0 && `no. ${number(place + 1)} of ${number(stability.site.length)}`,
      ],
    ]),
  ];
}

function aboutParents(map, listed) {
  const { parents, words } = data;
  const rest = listed.reduce((left, pair) => left - parents.probability[pair], whole());
  const toggle = (pair) => {
    const click = () => map.update({ parent: map.state.parent === pair ? null : pair });
    const button = html(
      "button",
      { class: "toggle", "aria-label": `Show the route from ${nameOf(data.sites, parents.site[pair])}`, click },
      "Show",
    );
    return map.follow(button, (_, { parent }) => button.setAttribute("aria-pressed", parent === pair));
  };
  const columns = [
    siteColumn(map, "Parent", (pair) => parents.site[pair]),
    numberColumn(
      data.costed ? "Cost" : "Distance",
      "",
      (pair) => parents.km[pair],
      (km) => `${number(km, 1)} km`,
    ),
    numberColumn("Chance", "", (pair) => parents.probability[pair], fixed),
    parents.route && { heading: "Route", look: "number", cell: toggle },
  ];
  return [
    html("h5", {}, "Likely parents: where its status came from"),
    table(columns.filter(present), listed),
    quiet(
      rest >= whole() / 200 && `Other parents share the remaining ${number(rest / whole(), 3)}. `,
      map.state.layer.spread && "The wider a blue road, the likelier the site was reached by it. ",
      data.costed && "A route’s cost is its length, weighted by the cost of each part. ",
      data.waterways.x.length > 0 && "Parts by water are not marked. ",
      words.route_note,
    ),
  ];
}

/** The curve of one find spot, with each of its items at its own period. */
export function evidenceChart(rows, width, height) {
  const { curves, period, probability } = data.evidence;
  const { blue, teal } = data.looks.colours;
  const years = shownYears();
  const marks = [
    curve(years, unpacked(overTime(curves, rows[0])), blue),
    triangles(
      rows.map((row) => data.boundaries[period[row]]),
      unpacked(rows.map((row) => probability[row])),
      teal,
    ),
  ];
  return chart({ width, height, years, marks, about: "Probability of spread along the nearby roads over time" });
}

export function spreadNear(row, width) {
  const { evidence } = data;
  return [
    evidence.probability?.[row] >= 0 &&
      headline(
        fixed(evidence.probability[row]),
        `probability of spread along the roads nearby, ${by(evidence.period[row])}`,
      ),
    evidence.reason?.[row] && html("p", { class: "notice" }, `Not scored: ${evidence.reason[row]}.`),
    evidence.curves &&
      overTime(evidence.curves, row)[0] >= 0 &&
      html("div", { class: "chart" }, evidenceChart([row], width, 124)),
    pairs([
      ["Nearest site", kilometres(evidence.site_km?.[row])],
      ["Percentile", number(evidence.percentile?.[row], 2)],
      ["Baseline percentile", number(evidence.baseline_percentile?.[row], 2)],
    ]),
  ];
}
