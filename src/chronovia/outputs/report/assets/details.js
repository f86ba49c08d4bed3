// The panel beside the map: what is known about the selected road, site, item of evidence or repair.

import { chart, curve, dots, keys, ribbon, rule, triangles, unitAxis, yearAxis } from "./chart.js";
import { data } from "./data.js";
import { clamp, html, own, pairs, quiet, range } from "./dom.js";
import { parentsOf, USERS_LISTED, usersOf } from "./relations.js";
import { table } from "./table.js";
import { pointOf } from "./view.js";
import { brief, by, dateOf, fixed, kilometres, nameOf, number, overTime, periodEnd, reachedIn, shownYears, takesPart, whole, year } from "./words.js";

const ROLES = {
  root: "A root: no earlier site reaches it, so no route leads to it.",
  never: "It was not reached within the periods, and activates nothing.",
  undated: "It has no date, and takes no part.",
  unattached: "No road is within reach, so it takes no part.",
};

const unpacked = (values) => Array.from(values, (value) => (value < 0 ? null : value / whole()));

export function details(map, width) {
  const { kind, row } = map.state.selected;
  const [title, ...body] = { road: aboutRoad, site: aboutSite, evidence: aboutEvidence, repair: aboutRepair }[kind](map, row, width);
  const close = html("button", { class: "close", "aria-label": "Clear the selection", click: () => map.select(null) }, "×");
  return [close, html("h3", { tabindex: -1 }, own(title)), body];
}

const headline = (value, words) => html("p", { class: "headline" }, html("strong", {}, value), " ", words);

function aboutRoad(map, line, width) {
  const { roads, values } = data;
  const { step } = map.state;
  const years = shownYears();
  const series = Object.fromEntries(Object.entries(values).map(([name, matrix]) => [name, overTime(matrix, line)]));
  const [p, mean, sd] = [series.p, series.mean ?? [], series.sd ?? []].map(unpacked);
  const spread = (side) => mean.map((value, i) => clamp(value + side * sd[i], 0, 1));
  const marks = [
    rule(years[step]),
    series.mean && ribbon(years, spread(-1), spread(1), data.looks.colours.orange),
    series.mean && curve(years, mean, data.looks.colours.orange, true),
    curve(years, p, data.looks.colours.blue),
    dots([years[step]], [p[step]], data.looks.colours.blue, 4),
  ];
  const stress = data.summary.ensemble?.stress_test ? ", a stress test" : "";
  const headings = { p: "Probability", mse: "Sensitivity", mean: "Mean", sd: "SD" };
  const isUsed = roads.informed[line] === 1 || mean.some((value) => value > 0);
  const reached = (column) => column && isUsed && reachedIn(column[line]);
  return [
    `Segment ${roads.segment[line]}`,
    roads.informed[line]
      ? headline(fixed(series.p[step]), `probability ${by(data.shown[step])}`)
      : html("p", { class: "notice" }, html("strong", {}, "Not informed."), " The model says nothing about this road, which is not to call it unlikely."),
    isUsed && html("div", { class: "chart" }, chart({ width, height: 124, x: yearAxis(years), y: unitAxis(), marks, about: "Probability over time" })),
    isUsed && series.mean && keys([["model", data.looks.colours.blue], [`ensemble mean ± SD${stress}`, data.looks.colours.orange, true]]),
    roads.informed[line] === 1 && aboutUsers(map, line),
    pairs([
      ["Name", roads.name?.[line]],
      ["Source feature", roads.road[line]],
      ["Length", kilometres(roads.metres[line] / 1000)],
      ["Cost", roads.cost[line] !== 1 && brief(roads.cost[line])],
      ["Built", year(roads.built[line])],
      ["Active by", roads.informed[line] ? reached(roads.active_by) : null],
      ["Sensitivity", series.mse && fixed(series.mse[step])],
      ["Ensemble", series.mean && `${fixed(series.mean[step])} ± ${fixed(series.sd[step])}`],
      ...[10, 50, 90].map((percent) => [`Mean ${percent / 100} by`, reached(roads[`reaches_${percent}`])]),
    ]),
    html(
      "details",
      { open: map.state.everyPeriod && "", toggle: (event) => (map.state.everyPeriod = event.target.open) },
      html("summary", {}, "Values by period"),
      table(
        [["By", (i) => year(years[i])], ...Object.keys(series).map((name) => [headings[name], (i) => fixed(series[name][i]), "number"])],
        range(0, years.length),
      ),
    ),
  ];
}

function aboutUsers(map, line) {
  const { routes, sites } = data;
  const period = data.shown[map.state.step];
  const users = usersOf(line, period);
  const listed = users.slice(0, USERS_LISTED);
  const columns = [
    ["Route to", ({ site }) => map.link("site", site)],
    ["By", ({ site }) => periodEnd(sites.period[site]), "number"],
    ["Chance", ({ probability }) => fixed(probability), "number"],
  ];
  return [
    html("h4", {}, "Sites whose routes use it"),
    listed.length > 0 && table(columns, listed, ({ later }) => ({ class: later && "later" })),
    quiet(
      listed.some(({ later }) => later) && `Those in italics are not reached ${by(period)}. `,
      !listed.length && routes.complete && `No site’s route uses it with a chance of ${routes.least} or more. `,
      users.length > listed.length && `${number(users.length)} in all have a chance of ${routes.least} or more. `,
      !routes.complete && "This page holds only the likeliest routes. ",
      data.summary.model.kind === "extended" && "Routes are only one part of the extended model, so a road can be probable without any.",
    ),
  ];
}

function aboutSite(map, row) {
  const { sites, parents, stability } = data;
  const listed = parentsOf(row);
  const rest = listed.reduce((left, pair) => left - parents.probability[pair], whole());
  const place = stability?.site.indexOf(row) ?? -1;
  const columns = [
    ["Parent", (pair) => map.link("site", parents.site[pair])],
    [data.costed ? "Cost" : "Distance", (pair) => `${number(parents.km[pair], 1)} km`, "number"],
    ["Chance", (pair) => fixed(parents.probability[pair]), "number"],
  ];
  const [only, all] = [(pair) => () => map.showRoute(pair), () => map.showRoute(null)];
  const pointing = (pair) => ({ pointerenter: only(pair), focusin: only(pair), pointerleave: all, focusout: all });
  return [
    nameOf(sites, row),
    ROLES[sites.role[row]] && html("p", {}, ROLES[sites.role[row]]),
    pairs([
      ["Id", sites.id[row] !== nameOf(sites, row) && sites.id[row]],
      ["Date", dateOf(sites, row)],
      ["Period ending", periodEnd(sites.period[row])],
      ["Last rank", sites.rank[row]],
      ["Link to the road", kilometres(sites.link_km[row])],
      ["Expected children", takesPart(row) && number(sites.expected_children[row], 2)],
      ["Expected descendants", takesPart(row) && number(sites.expected_descendants[row], 2)],
      ["Least stable", stability?.squared_change_km[place] > 0 && `no. ${number(place + 1)} of ${number(stability.site.length)}`],
    ]),
    listed.length > 0 && [
      html("h4", {}, "Likely parents"),
      table(columns, listed, parents.route ? pointing : undefined),
      quiet(
        rest >= whole() / 200 && `Other parents share the remaining ${number(rest / whole(), 3)}. `,
        "The wider a blue road, the likelier the site was reached by it. ",
        parents.route && "Point at a row to see that parent’s route alone. ",
        data.costed && "A route’s cost is its length, weighted by the cost of each part. ",
        data.waterways.x.length > 0 && "Parts by water are not marked. ",
        data.summary.model.kind === "extended" && "Parents describe only the routes of the extended model.",
      ),
    ],
  ];
}

/** The curve of one find spot, with each of its items at its own period. */
export function evidenceChart(rows, width, height) {
  const { curves, period, probability } = data.evidence;
  const years = shownYears();
  const marks = [
    curve(years, unpacked(overTime(curves, rows[0])), data.looks.colours.blue),
    triangles(rows.map((row) => data.boundaries[period[row]]), unpacked(rows.map((row) => probability[row])), data.looks.colours.teal),
  ];
  return chart({ width, height, x: yearAxis(years), y: unitAxis(), marks, about: "Probability of the nearby roads over time" });
}

/** The rows of evidence, grouped by where they were found. */
export function findSpots(rows) {
  const spots = new Map();
  for (const row of rows) {
    const spot = String(pointOf(data.evidence, row));
    if (!spots.has(spot)) spots.set(spot, []);
    spots.get(spot).push(row);
  }
  return [...spots.values()];
}

function aboutEvidence(map, row, width) {
  const { evidence } = data;
  const here = findSpots(range(0, evidence.x.length)).find((rows) => rows.includes(row));
  const columns = [
    ["Item", (other) => map.link("evidence", other)],
    ["Date", (other) => dateOf(evidence, other), "number"],
  ];
  return [
    nameOf(evidence, row),
    evidence.probability?.[row] >= 0 && headline(fixed(evidence.probability[row]), `for the roads nearby, ${by(evidence.period[row])}`),
    evidence.reason?.[row] && html("p", { class: "notice" }, `Not scored: ${evidence.reason[row]}.`),
    evidence.curves && overTime(evidence.curves, row)[0] >= 0 && html("div", { class: "chart" }, evidenceChart([row], width, 124)),
    pairs([
      ["Evidence id", evidence.id[row]],
      ["Date", dateOf(evidence, row)],
      ["Nearest site", kilometres(evidence.site_km?.[row])],
      ["Percentile", number(evidence.percentile?.[row], 2)],
      ["Baseline percentile", number(evidence.baseline_percentile?.[row], 2)],
    ]),
    here.length > 1 && [html("h4", {}, "Also found here"), table(columns, here.filter((other) => other !== row))],
  ];
}

function aboutRepair(_map, row) {
  const { kind, note, road, length_km: km } = data.repairs;
  return [kind[row] === "component" ? "Component" : "Repair", pairs([["Kind", kind[row]], ["Source feature", road[row]], ["Length", kilometres(km[row])], ["Note", note[row]]])];
}
