// How sites, roads and repairs refer to each other in the data.

import { data } from "./data.js";
import { present, range } from "./dom.js";
import { whole } from "./words.js";

export const USERS_LISTED = 8;

export const parentsOf = (row) => range(data.parents.start[row], data.parents.start[row + 1]);

export const linesOfNamed = (row) => [...data.named.line.subarray(data.named.start[row], data.named.start[row + 1])];

/** The [line, probability] of each step of one of some routes. */
export const routeOf = ({ start, line, probability }, index) =>
  range(start[index], start[index + 1]).map((i) => [line[i], probability[i] / whole()]);

/** The sites whose routes use a line: the likeliest first. */
export function usersOf(line) {
  const { routes } = data;
  const users = [];
  for (let i = routes.line.indexOf(line), site = 0; i >= 0; i = routes.line.indexOf(line, i + 1)) {
    while (routes.start[site + 1] <= i) site++;
    const probability = routes.probability[i] - routes.shortfall[i];
    if (probability) users.push({ site, probability });
  }
  return users.sort((a, b) => b.probability - a.probability);
}

/** The overlay that shows a row of the repairs. */
export const overlayOfRepair = (row) => (data.repairs.kind[row] === "component" ? "components" : "repairs");

/** The layer that holds a repair's paths, and which of them they are. */
export function pathsOfRepair(row) {
  const paths = overlayOfRepair(row) === "components" ? data.components : data.mended;
  return [paths, range(0, paths.row.length).filter((path) => paths.row[path] === row)];
}

/** The rows of the scored evidence, spot by spot. */
export function findSpots() {
  const spots = [];
  for (const [row, spot] of data.evidence.spot.entries()) {
    if (spot < 0) continue;
    spots[spot] ??= [];
    spots[spot].push(row);
  }
  return spots.filter(present);
}
