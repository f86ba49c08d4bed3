// Draws the map on three canvases: land, roads, and the marks on top of them.

import { data } from "./data.js";
import { clamp, largest, present, smallest } from "./dom.js";
import { LINE_WIDTH, mark, MARK_RADIUS, stroke, trace } from "./pen.js";
import { parentsOf, pathsOfRepair, routeOf, USERS_LISTED, usersOf } from "./relations.js";
import { boxOf, verticesOf } from "./view.js";
import { nameOf, takesPart } from "./words.js";

/** The lines whose boxes reach into a box of the screen. */
export function linesIn(view, paths, [left, top, right, bottom] = [-4, -4, view.width + 4, view.height + 4]) {
  paths.boxes ??= boxesOf(paths);
  const { boxes } = paths;
  const [[west, north], [east, south]] = [view.fromScreen(left, top), view.fromScreen(right, bottom)];
  const found = [];
  for (let i = 0; i < boxes.length; i += 4) {
    if (boxes[i] <= east && boxes[i + 1] <= north && boxes[i + 2] >= west && boxes[i + 3] >= south) found.push(i / 4);
  }
  return found;
}

function boxesOf({ x, y, start }) {
  const boxes = new Float64Array(4 * (start.length - 1));
  for (let line = 0; line < start.length - 1; line++) {
    const [xs, ys] = [x.subarray(start[line], start[line + 1]), y.subarray(start[line], start[line + 1])];
    boxes.set([smallest(xs), smallest(ys), largest(xs), largest(ys)], 4 * line);
  }
  return boxes;
}

/** Lines and marks are finer where many crowd the screen. */
const boldness = (count, view) => clamp(Math.sqrt((view.width * view.height) / (count + 1)) / 14, 0.42, 1.15);

export function paintLand(pen, view) {
  const { land, box } = data.map;
  const frame = [view.toX(box[0]), view.toY(box[3]), (box[2] - box[0]) * view.scale, (box[3] - box[1]) * view.scale];
  pen.save();
  pen.beginPath();
  pen.rect(frame[0] + 1, frame[1] + 1, frame[2] - 2, frame[3] - 2);
  pen.clip();
  pen.fillStyle = data.looks.colours.sea;
  pen.fillRect(0, 0, view.width, view.height);
  pen.beginPath();
  for (const ring of linesIn(view, land)) trace(pen, view, land, ring);
  Object.assign(pen, { fillStyle: data.looks.colours.land, strokeStyle: data.looks.colours.coast, lineWidth: 0.5 });
  pen.fill("evenodd");
  pen.stroke();
  pen.restore();
}

/** The index of the style in which a layer draws a line. */
export const classOf = ({ classes, timed }, line, step) => classes[timed ? line * data.shown.length + step : line];

export function paintRoads(pen, view, { layer, step, overlays }) {
  if (overlays.has("components")) {
    const main = data.repairs.kind.indexOf("component");
    const separate = linesIn(view, data.components).filter((path) => data.components.row[path] !== main);
    stroke(pen, view, data.components, separate, data.looks.lines.component);
  }
  if (overlays.has("waterways")) stroke(pen, view, data.waterways, linesIn(view, data.waterways), data.looks.lines.waterway);
  const lines = linesIn(view, data.roads);
  const groups = layer.styles.map((style, index) => ({ style, onScale: index < layer.onScale, lines: [] }));
  for (const line of lines) groups[classOf(layer, line, step)].lines.push(line);
  groups.sort((a, b) => a.onScale - b.onScale || a.style.width - b.style.width);
  for (const group of groups) stroke(pen, view, data.roads, group.lines, group.style, boldness(lines.length, view));
}

/** The names of the marks that the map shows in any period. */
export function marksUsed({ layer, overlays }) {
  const stability = layer === data.layers.stability;
  return [
    (overlays.has("sites") || stability) && [...new Set(data.sites.role), "later"],
    overlays.has("evidence") && ["evidence", "otherEvidence"],
    overlays.has("repairs") && "repair",
    stability && "unstable",
  ].flat().filter(present);
}

/** Which of the marks stands for a site in a period. */
function siteMark(row, period) {
  if (!takesPart(row)) return data.sites.role[row];
  return data.sites.period[row] > period ? "later" : data.sites.role[row];
}

function evidenceMark(row, period) {
  const own = data.evidence.period[row];
  return present(own) && own <= period ? "evidence" : "otherEvidence";
}

/** The marks on the screen, from the bottom up. Of those that would cover each other, one is kept. */
export function marksIn(view, { layer, step, overlays }) {
  const period = data.shown[step];
  const groups = Object.fromEntries(Object.keys(data.looks.marks).map((name) => [name, new Map()]));
  const add = (kind, places, markOf) => {
    const cell = places.x.length > 5000 ? 7 : 1;
    for (let row = 0; row < places.x.length; row++) {
      const [x, y] = [view.toX(places.x[row]), view.toY(places.y[row])];
      if (!places.placed[row] || x < -9 || y < -9 || x > view.width + 9 || y > view.height + 9) continue;
      const name = markOf(row, period);
      const spot = Math.floor(x / cell) * 8192 + Math.floor(y / cell);
      if (!groups[name].has(spot)) groups[name].set(spot, { kind, row, x, y, look: data.looks.marks[name] });
    }
  };
  if (overlays.has("evidence")) add("evidence", data.evidence, evidenceMark);
  if (overlays.has("sites") || layer === data.layers.stability) add("site", data.sites, siteMark);
  return Object.values(groups).flatMap((group) => [...group.values()]);
}

/** A ring for each repair, since a join is often too short to see. Of those that crowd, one is kept. */
export function repairsIn(view) {
  const { mended } = data;
  const rings = new Map();
  for (const path of linesIn(view, mended)) {
    const [x, y] = [view.toX(mended.x[mended.start[path]]), view.toY(mended.y[mended.start[path]])];
    rings.set(Math.floor(x / 5) * 8192 + Math.floor(y / 5), { kind: "repair", row: mended.row[path], x, y });
  }
  return [...rings.values()];
}

export function paintMarks(pen, view, state) {
  const marks = marksIn(view, state);
  const bold = boldness(marks.length * 9, view);
  if (state.overlays.has("repairs")) {
    stroke(pen, view, data.mended, linesIn(view, data.mended), data.looks.lines.repair);
    for (const { x, y } of repairsIn(view)) mark(pen, x, y, data.looks.marks.repair, bold);
  }
  if (state.layer === data.layers.stability) paintStability(pen, view);
  const named = state.selected ? paintSelected(pen, view, state) : [];
  for (const { x, y, look } of marks) mark(pen, x, y, look, bold);
  const sites = marks.filter(({ kind }) => kind === "site");
  if (state.layer === data.layers.stability) named.push(...data.stability.site.subarray(0, 6).filter((_, i) => data.stability.squared_change_km[i] > 0));
  if (sites.length * 9000 < view.width * view.height) named.push(...sites.map(({ row }) => row).reverse());
  paintNames(pen, view, new Set(named));
}

function paintStability(pen, view) {
  const { site, squared_change_km: change } = data.stability;
  const [top, widest] = [largest(change), clamp(view.width / 36, 12, 22)];
  site.subarray(0, 3000).forEach((row, i) => {
    const size = widest * Math.sqrt(change[i] / top);
    if (size > 2) mark(pen, view.toX(data.sites.x[row]), view.toY(data.sites.y[row]), { ...data.looks.marks.unstable, size: size / MARK_RADIUS });
  });
}

/** Show what is selected, and give the sites that should be named. */
function paintSelected(pen, view, { selected: { kind, row, parent }, step }) {
  const ring = (places, at, size) => mark(pen, view.toX(places.x[at]), view.toY(places.y[at]), { shape: "circle", edge: data.looks.colours.blue, fill: "#fffa", size: size / MARK_RADIUS });
  const highlight = (paths, weighted) => {
    for (const [extra, colour] of [[3, "#fff"], [0, data.looks.colours.blue]]) {
      for (const [line, weight] of weighted) stroke(pen, view, paths, [line], { colour, width: (1 + 4 * weight + extra) / LINE_WIDTH });
    }
  };
  const highlightWhole = (paths, lines) => {
    highlight(paths, lines.map((line) => [line, 1]));
    const [west, south, east, north] = boxOf(lines.flatMap((line) => verticesOf(paths, line)));
    const isTiny = Math.max(east - west, north - south) * view.scale < 12;
    if (lines.length && isTiny) ring({ x: [(west + east) / 2], y: [(south + north) / 2] }, 0, 10);
  };
  let others = [];
  if (kind === "road") {
    highlightWhole(data.roads, [row]);
    others = usersOf(row, data.shown[step]).filter(({ later }) => !later).slice(0, USERS_LISTED).map(({ site }) => site);
  } else if (kind === "site") {
    highlight(data.roads, present(parent) ? routeOf(data.parents.route, parent) : routeOf(data.routes, row));
    others = (present(parent) ? [parent] : parentsOf(row)).map((pair) => data.parents.site[pair]);
    ring(data.sites, row, 10);
  } else if (kind === "evidence") ring(data.evidence, row, 10);
  else highlightWhole(...pathsOfRepair(row));
  for (const other of others) ring(data.sites, other, 7.5);
  return kind === "site" ? [row, ...others] : others;
}

/** Name sites, most important first, wherever a name fits beside the earlier ones. */
function paintNames(pen, view, rows) {
  Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
  Object.assign(pen, { fillStyle: data.looks.colours.ink, strokeStyle: "#fffe" });
  const taken = [];
  for (const row of rows) {
    const name = nameOf(data.sites, row).replace(/^(.{27}).{2,}$/su, "$1…");
    const [x, y, width] = [view.toX(data.sites.x[row]), view.toY(data.sites.y[row]), pen.measureText(name).width];
    const free = (left) =>
      left > 0 && left + width < view.width &&
      taken.every(([l, r, at]) => Math.abs(at - y) > 14 || left > r + 4 || left + width < l - 4);
    const left = [x + 12, x - 12 - width].find(free);
    if (left === undefined) continue;
    taken.push([Math.min(left, x - 4), Math.max(left + width, x + 4), y]);
    pen.strokeText(name, left, y);
    pen.fillText(name, left, y);
  }
}
