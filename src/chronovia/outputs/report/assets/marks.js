// Draws what lies on top of the roads: sites, evidence, repairs, the selection and names.

import { data } from "./data.js";
import { clamp, largest, present } from "./dom.js";
import { classOf, periodOf } from "./layers.js";
import { paintNames } from "./names.js";
import { boldness, linesIn } from "./paint.js";
import { FONT, MARK_RADIUS, mark, stroke } from "./pen.js";
import { parentsOf, routeOf, USERS_LISTED, usersOf } from "./relations.js";
import { KINDS, pointsOf } from "./selection.js";
import { boxOf, pointOf, verticesOf } from "./view.js";
import { takesPart } from "./words.js";

/** Which of the marks stands for a site. Roots and children belong to the spread of status only. */
function siteMark(row, period, layer) {
  if (!layer.spread && data.sites.role[row] === "unattached") return "distant";
  if (!takesPart(row)) return data.sites.role[row];
  if (data.sites.period[row] > period) return "later";
  return layer.spread ? data.sites.role[row] : "site";
}

function evidenceMark(row, period) {
  const own = data.evidence.period[row];
  return present(own) && own <= period ? "evidence" : "otherEvidence";
}

/** The kinds of places on the map, each with the function that names a row's mark. */
function placesShown({ layer, overlays }) {
  return [
    overlays.has("evidence") && ["evidence", data.evidence, evidenceMark],
    (overlays.has("sites") || layer.key === "stability") && ["site", data.sites, siteMark],
    overlays.has("contradictions") && ["contradiction", data.contradictions, () => "contradiction"],
    layer.key === "survey" && ["survey", data.survey, () => "survey"],
  ].filter(present);
}

/** The names of the marks that the layer shows in its first or last period. */
export function marksUsed(state) {
  const { layer, overlays } = state;
  const periods = [0, data.shown.length - 1].map((step) => periodOf({ layer, step }));
  const used = new Set([overlays.has("repairs") && "repair", layer.key === "stability" && "unstable"]);
  for (const [, places, markOf] of placesShown(state)) {
    for (const period of periods) for (const row of places.x.keys()) used.add(markOf(row, period, layer));
  }
  return Object.keys(data.looks.marks)
    .filter((name) => used.has(name))
    .reverse();
}

/** The marks on the screen, from the bottom up. Of those that would cover each other, one is kept. */
export function marksIn(view, state) {
  const period = periodOf(state);
  const groups = Object.fromEntries(Object.keys(data.looks.marks).map((name) => [name, new Map()]));
  const add = (name, kind, row, [east, north], cell) => {
    const [x, y] = [view.toX(east), view.toY(north)];
    if (x < -9 || y < -9 || x > view.width + 9 || y > view.height + 9) return;
    const spot = Math.floor(x / cell) * 8192 + Math.floor(y / cell);
    if (!groups[name].has(spot)) groups[name].set(spot, { kind, row, x, y, look: data.looks.marks[name] });
  };
  for (const [kind, places, markOf] of placesShown(state)) {
    const cell = places.x.length > 5000 ? 7 : 1;
    for (const row of places.x.keys())
      if (places.placed[row]) add(markOf(row, period, state.layer), kind, row, pointOf(places, row), cell);
  }
  if (state.overlays.has("repairs")) {
    // A join is often too short to see, so each gets a ring.
    const { mended } = data;
    for (const path of linesIn(view, mended))
      add("repair", "repair", mended.row[path], pointOf(mended, mended.start[path]), 5);
  }
  return Object.values(groups).flatMap((group) => [...group.values()]);
}

export function paintMarks(pen, view, state) {
  const { layer, overlays, selected } = state;
  const marks = marksIn(view, state);
  if (overlays.has("repairs")) stroke(pen, view, data.mended, linesIn(view, data.mended), data.looks.lines.repair);
  const chief = [selected && paintSelected(pen, view, state), layer.key === "stability" && paintStability(pen, view)];
  const bold = boldness(marks.length * 9, view);
  for (const { kind, x, y, look } of marks)
    if (kind !== "survey") mark(pen, x, y, look, kind === "contradiction" ? 1 : bold);

  // On the whole map of a large study, names would hide the roads.
  const sites = marks.filter(({ kind }) => kind === "site").map(({ row }) => row);
  const isNamed = !view.atHome || sites.length * 5000 < view.width * view.height;
  const focus = (selected && pointsOf(selected)[0]) ?? [view.x, view.y];
  paintNames(pen, view, chief.flat().filter(present), isNamed ? sites : [], focus);
  paintRanks(
    pen,
    marks.filter(({ kind }) => kind === "survey"),
  );
}

/** Number the places to look, with the best on top. */
function paintRanks(pen, places) {
  for (const { row, x, y, look } of places.reverse()) {
    mark(pen, x, y, look, 1.3);
    Object.assign(pen, { font: `600 10px ${FONT}`, textAlign: "center", textBaseline: "middle", fillStyle: look.edge });
    pen.fillText(data.survey.rank[row], x, y + 0.5);
  }
}

function ring(pen, view, places, row, radius, look) {
  mark(pen, view.toX(places.x[row]), view.toY(places.y[row]), { ...look, size: radius / MARK_RADIUS });
}

/** Draw a ring around each site that the map leans on, and give the few that should be named. */
function paintStability(pen, view) {
  const { site, squared_change_km: change } = data.stability;
  const [top, widest] = [largest(change), clamp(view.width / 36, 12, 22)];
  for (const [i, row] of site.subarray(0, 3000).entries()) {
    const radius = widest * Math.sqrt(change[i] / top);
    if (radius > 2) ring(pen, view, data.sites, row, radius, data.looks.marks.unstable);
  }
  return [...site.subarray(0, 6).filter((_, i) => change[i] > 0)];
}

/** Outline lines, which keep their own colours. If they are too short to see, point at them as well. */
function outline(pen, view, paths, lines, colourOf) {
  const { ink, white } = data.looks.colours;
  stroke(pen, view, paths, lines, { colour: ink, width: 5.6 });
  stroke(pen, view, paths, lines, { colour: white, width: 4.2 });
  for (const line of lines) stroke(pen, view, paths, [line], { colour: colourOf(line), width: 2.4 });
  const [west, south, east, north] = boxOf(lines.flatMap((line) => verticesOf(paths, line)));
  if (!lines.length || Math.max(east - west, north - south) * view.scale > 16) return;
  const [x, y] = [view.toX((west + east) / 2), view.toY((south + north) / 2)];
  pen.beginPath();
  for (const [across, down] of [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ]) {
    pen.moveTo(x + 7 * across, y + 15 * down);
    pen.lineTo(x + 15 * across, y + 15 * down);
    pen.lineTo(x + 15 * across, y + 7 * down);
  }
  Object.assign(pen, { strokeStyle: ink, lineWidth: 2 }).stroke();
}

/** Draw the routes by which a site was reached, or that from one `parent`. Give the parents shown. */
function paintRoutes(pen, view, row, parent) {
  const { white, blue } = data.looks.colours;
  const steps = present(parent) ? routeOf(data.parents.route, parent) : routeOf(data.routes, row);
  for (const [extra, colour] of [
    [2, white],
    [0, blue],
  ]) {
    for (const [line, chance] of steps)
      stroke(pen, view, data.roads, [line], { colour, width: 0.7 + 2.8 * chance + extra });
  }
  return (present(parent) ? [parent] : parentsOf(row)).map((pair) => data.parents.site[pair]);
}

/** Show what is selected, and give the sites that should be named. */
function paintSelected(pen, view, { selected, parent, layer, step }) {
  const { kind, row } = selected;
  const { paths, places } = KINDS[kind];
  const look = { shape: "circle", edge: data.looks.colours.blue, fill: "#fffa" };
  let sites = [];
  if (kind === "road" && layer.spread)
    sites = usersOf(row)
      .map(({ site }) => site)
      .filter((site) => data.sites.period[site] <= data.shown[step])
      .slice(0, USERS_LISTED);
  if (kind === "site" && (layer.spread || present(parent))) sites = paintRoutes(pen, view, row, parent);
  if (kind === "journey") sites = [row, selected.to];
  const colourOf = (line) =>
    (kind === "repair" ? data.looks.lines.repair : layer.styles[classOf(layer, line, step)]).colour;
  if (kind === "named" || kind === "journey") {
    pen.fillStyle = "#fff9"; // fades the other roads
    pen.fillRect(0, 0, view.width, view.height);
  }
  if (paths) outline(pen, view, ...paths(selected), colourOf);
  else ring(pen, view, places(), row, kind === "survey" ? 13 : 10, look);
  for (const site of sites) ring(pen, view, data.sites, site, 7.5, look);
  return kind === "site" ? [row, ...sites] : sites;
}
