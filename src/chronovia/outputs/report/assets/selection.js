// What can be selected. A selection has a `kind`, and a `row` in the data of that kind. A journey has a second, `to`.
//
// Each kind gives a selection's `name` and the `keys` by which the address knows its rows. It gives
// either the `paths` that it consists of and which of them, or else the `places` that it is one of.
// It may name an `overlay` or a `layer` that should be shown with it.

import { data } from "./data.js";
import { range } from "./dom.js";
import { journeyOf } from "./joining.js";
import { linesOfNamed, overlayOfRepair, parentsOf, pathsOfRepair } from "./relations.js";
import { pointOf, verticesOf } from "./view.js";
import { nameOf } from "./words.js";

const numbered = (column = []) => range(1, column.length + 1);

/** The layer to show with something that is about dates: the present one, if that is too. */
const datingLayer = (shown) => (shown.spread ? Object.values(data.layers)[0] : shown);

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
    keys: () => numbered(data.evidence?.x),
    places: () => data.evidence,
    overlay: () => "evidence",
  },
  repair: {
    name: ({ row }) => data.repairs.kind[row],
    keys: () => numbered(data.repairs.kind),
    paths: ({ row }) => pathsOfRepair(row),
    overlay: ({ row }) => overlayOfRepair(row),
  },
  named: {
    name: ({ row }) => data.named.name[row],
    keys: () => data.named?.name ?? [],
    paths: ({ row }) => [data.roads, linesOfNamed(row)],
    layer: datingLayer,
  },
  journey: {
    name: ({ row, to }) => `From ${nameOf(data.sites, row)} to ${nameOf(data.sites, to)}`,
    keys: () => (data.histories ? data.sites.id : []),
    ends: 2,
    paths: (selected) => [data.roads, journeyOf(selected).lines],
    layer: datingLayer,
  },
  survey: {
    name: ({ row }) => `Place ${data.survey.rank[row]}`,
    keys: () => numbered(data.survey?.x),
    places: () => data.survey,
    layer: () => data.layers.survey,
  },
  contradiction: {
    name: ({ row }) => data.contradictions.item[row],
    keys: () => numbered(data.contradictions?.x),
    places: () => data.contradictions,
    overlay: () => "contradictions",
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
  const parents =
    selected.kind === "site" ? parentsOf(selected.row).map((pair) => pointOf(data.sites, data.parents.site[pair])) : [];
  return [
    [x, y],
    ...parents.flatMap(([east, north]) => [
      [east, north],
      [2 * x - east, 2 * y - north],
    ]),
  ];
}
