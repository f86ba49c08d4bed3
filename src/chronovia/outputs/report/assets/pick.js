// Finds what lies under a point of the screen.

import { data } from "./data.js";
import { clamp, smallest } from "./dom.js";
import { marksIn } from "./marks.js";
import { linesIn } from "./paint.js";
import { verticesOf } from "./view.js";

export function pick(view, state, [x, y], reach) {
  const marks = marksIn(view, state);
  const lines = linesIn(view, data.roads, [x - reach, y - reach, x + reach, y + reach]);
  // A mark covers the roads beneath it, so its distance counts from its edge.
  const candidates = [
    ...lines.map((row) => ({ kind: "road", row, away: distanceToLine(view, row, x, y) })),
    ...marks.map((found) => ({ ...found, away: Math.hypot(found.x - x, found.y - y) - reach / 2 })),
  ];
  const nearest = candidates.reduce((best, next) => (next.away <= best.away ? next : best), { away: reach });
  return nearest.kind ? { kind: nearest.kind, row: nearest.row } : null;
}

function distanceToLine(view, line, x, y) {
  const points = verticesOf(data.roads, line).map(([east, north]) => [view.toX(east) - x, view.toY(north) - y]);
  return smallest(
    points.slice(1).map(([toX, toY], i) => {
      const [fromX, fromY] = points[i];
      const [dx, dy] = [toX - fromX, toY - fromY];
      const along = clamp(-(fromX * dx + fromY * dy) / (dx * dx + dy * dy || 1), 0, 1);
      return Math.hypot(fromX + along * dx, fromY + along * dy);
    }),
  );
}
