// The charts and tables below the map. Each is drawn only if the template has left a place for it.

import { axis, caption, chart, curve, dots, fitted, keys, rhoAxis, ribbon, rule, unitAxis, yearAxis } from "./chart.js";
import { COLOURS } from "./colours.js";
import { data } from "./data.js";
import { evidenceChart, findSpots } from "./details.js";
import { $, fill, html, largest, present, range, smallest } from "./dom.js";
import { filteredTable, paged, pagedTable } from "./table.js";
import { dateOf, fixed, nameOf, number, periodEnd, takesPart } from "./words.js";

function aucChart(figures, width) {
  const { auc, baseline_auc: baseline, auc_low: low, auc_high: high } = figures;
  const marks = [
    rule(0.5, "chance"),
    present(low) && curve([low, high], [1, 1], COLOURS.model),
    [[auc, 1, COLOURS.model], [baseline, 0, COLOURS.baseline]].map(([x, y, colour]) => [dots([x], [y], colour, 5), caption(x, y, number(x, 2))]),
  ].flat(2);
  const x = axis([Math.min(0.4, auc, baseline, low ?? 1), 1], "AUC");
  const y = { domain: [-0.6, 1.8], ticks: [0, 1], label: (tick) => ["Baseline", "Model"][tick] };
  return chart({ width, x, y, marks, about: `AUC ${number(auc, 2)}, baseline ${number(baseline, 2)}` });
}

function shufflesChart(width) {
  const [{ auc: values }, { auc }] = [data.tables.shuffles, data.summary.fit];
  const [low, high] = [Math.min(auc, smallest(values)) - 0.01, Math.max(auc, largest(values)) + 0.01];
  const counts = Array(30).fill(0);
  const bin = (high - low) / counts.length;
  for (const value of values) counts[Math.floor((value - low) / bin)]++;
  const bars = counts.map((count, i) => ribbon([low + (i + 0.06) * bin, low + (i + 0.94) * bin], [0, 0], [count, count], COLOURS.guide, 0.6));
  const marks = [...bars, rule(auc, `real dates: ${number(auc, 2)}`, COLOURS.model)];
  const y = axis([0, Math.max(4, largest(counts) * 1.2)], "Shuffles", 4);
  return chart({ width, x: axis([low, high], "AUC"), y, marks, about: "The AUC with shuffled dates" });
}

/** Curves with a dot at each value. `curves` holds one or two [name, values], and `rho` is the one in use. */
function curvesChart(width, xs, x, y, curves, { behind, rho } = {}) {
  const looks = [[COLOURS.model], [COLOURS.baseline, true]];
  const marks = curves.flatMap(([, ys], i) => [curve(xs, ys, ...looks[i]), xs.length < 30 && dots(xs, ys, looks[i][0])]);
  const named = curves.length > 1 ? curves.map(([name], i) => [name, ...looks[i]]) : [];
  return [
    chart({ width, x, y, marks: [behind, present(rho) && rule(rho), ...marks], about: curves.map(([name]) => name).join(" and ") }),
    keys(present(rho) ? [...named, ["ρ in use", COLOURS.guide, true]] : named),
  ];
}

/** An axis from 0 down. A deep tail is compressed, or it would flatten the peak. */
function likelihoodAxis(values) {
  const linear = axis([-3, 0, ...values], "Log-likelihood", 4);
  const [low] = linear.domain;
  const ticks = [0, ...range(1, Math.floor(Math.log10(-low)) + 1).map((power) => -(10 ** power))];
  return low < -100 ? { ...linear, ticks, warp: (value) => Math.asinh(value / 10) } : linear;
}

const aucAxis = (values) => axis([0.5, 1, ...values], "AUC");

export function drawCharts() {
  const { truth, reliability, profile, sweep } = data.tables;
  const { fit, calibration, model } = data.summary;
  const swept = (width, y, ...curves) => curvesChart(width, sweep.rho, rhoAxis([...sweep.rho, model.rho]), y, curves, { rho: model.rho });
  const charts = {
    "fit-auc": (width) => aucChart(fit, width),
    "fit-away": (width) => aucChart(fit.away_from_sites, width),
    "fit-shuffles": shufflesChart,
    "truth-auc": (width) => aucChart(data.summary.truth, width),
    "truth-periods": (width) =>
      curvesChart(width, truth.year, yearAxis(truth.year), aucAxis([...truth.auc, ...truth.baseline_auc]), [["model", truth.auc], ["baseline", truth.baseline_auc]]),
    "truth-reliability": (width) =>
      curvesChart(width, reliability.predicted, unitAxis("Probability"), unitAxis("Share built"), [["Reliability", reliability.observed]], { behind: curve([0, 1], [0, 1], COLOURS.guide, true) }),
    profile(width) {
      const best = largest(profile.log_likelihood.filter(present));
      const below = profile.log_likelihood.map((value) => (present(value) ? value - best : null));
      const x = rhoAxis([...profile.rho, model.rho]);
      const y = likelihoodAxis(below);
      const band = [calibration.low, Math.min(calibration.high ?? Infinity, x.domain[1])];
      const interval = ribbon(band, [y.domain[0], y.domain[0]], [0, 0], COLOURS.model);
      return curvesChart(width, profile.rho, x, y, [["Log-likelihood by rho", below]], { behind: interval, rho: model.rho });
    },
    "sweep-auc": (width) => swept(width, aucAxis(sweep.auc), ["AUC by rho", sweep.auc]),
    "sweep-map": (width) => swept(width, axis([0, 1, ...sweep.correlation], " "), ["correlation", sweep.correlation], ["mean change", sweep.mean_change]),
    "sweep-active": (width) => swept(width, axis([0, largest(sweep.active_km) * 1.1], "km"), ["Active road by rho", sweep.active_km]),
  };
  for (const [id, draw] of Object.entries(charts)) fitted($(id), draw);
}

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
