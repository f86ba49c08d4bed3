// What can be selected. A selection has a `kind`, and a `row` in the data of that kind.
//
// Each kind gives a selection's `name` and the `keys` by which the address knows its rows. It gives
// either the `paths` that it consists of and which of them, or else the `places` that it is one of.

import { data } from "./data.js";
import { range } from "./dom.js";
import { overlayOfRepair, parentsOf, pathsOfRepair } from "./relations.js";
import { pointOf, verticesOf } from "./view.js";
import { nameOf } from "./words.js";

export const KINDS = {
  road: {
    name: ({ row }) => `Segment ${data.roads.segment[row]}`,
    keys: () => data.roads.segment,
    paths: ({ row }) => [data.roads, [row]],
  },
  site: {
    name: ({ row }) => nameOf(data.sites, row),
    keys: () => data.sites.id,
    places: () => data.sites,
    overlay: () => "sites",
  },
  evidence: {
    name: ({ row }) => nameOf(data.evidence, row),
    keys: () => range(1, (data.evidence?.id.length ?? 0) + 1),
    places: () => data.evidence,
    overlay: () => "evidence",
  },
  repair: {
    name: ({ row }) => data.repairs.kind[row],
    keys: () => range(1, data.repairs.kind.length + 1),
    paths: ({ row }) => pathsOfRepair(row),
    overlay: ({ row }) => overlayOfRepair(row),
  },
};

export const titleOf = (selected) => KINDS[selected.kind].name(selected);

/** The points that must be in sight for a selection. A site lies in the middle of its parents. */
export function pointsOf(selected) {
  const { paths, places } = KINDS[selected.kind];
  if (paths) {
    const [layer, lines] = paths(selected);
    return lines.flatMap((line) => verticesOf(layer, line));
  }
  if (!places().placed[selected.row]) return [];
  const [x, y] = pointOf(places(), selected.row);
  const parents = selected.kind === "site" ? parentsOf(selected.row).map((pair) => pointOf(data.sites, data.parents.site[pair])) : [];
  return [[x, y], ...parents.flatMap(([east, north]) => [[east, north], [2 * x - east, 2 * y - north]])];
}
