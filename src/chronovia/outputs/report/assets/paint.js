// Draws the land and the roads.

import { data } from "./data.js";
import { clamp, largest, smallest } from "./dom.js";
import { classOf } from "./layers.js";
import { stroke, trace } from "./pen.js";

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
export const boldness = (count, view) => clamp(Math.sqrt((view.width * view.height) / (count + 1)) / 14, 0.42, 1.15);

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

export function paintRoads(pen, view, { layer, step, overlays }) {
  if (overlays.has("components")) {
    const main = data.repairs.kind.indexOf("component");
    const separate = linesIn(view, data.components).filter((path) => data.components.row[path] !== main);
    stroke(pen, view, data.components, separate, data.looks.lines.component);
  }
  if (overlays.has("waterways"))
    stroke(pen, view, data.waterways, linesIn(view, data.waterways), data.looks.lines.waterway);
  const lines = linesIn(view, data.roads);
  const groups = layer.styles.map((style, index) => ({ style, onScale: index < layer.onScale, lines: [] }));
  for (const line of lines) groups[classOf(layer, line, step)].lines.push(line);
  groups.sort((a, b) => a.onScale - b.onScale || a.style.width - b.style.width);
  for (const group of groups) stroke(pen, view, data.roads, group.lines, group.style, boldness(lines.length, view));
}
