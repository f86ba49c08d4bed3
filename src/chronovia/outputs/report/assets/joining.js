// When a road first joined two sites, and by which way. This follows results/questions.py, on the same
// drawn histories, since the page cannot ask Python and the pairs of sites are too many to store.

import { data } from "./data.js";
import { largest, range, smallest } from "./dom.js";
import { nameOf } from "./words.js";

export const stretchEnds = (stretch) => data.histories.ends.subarray(2 * stretch, 2 * stretch + 2);

/** The year in which the sites at two nodes were first joined, in each history. outputs/joining.py has the layout. */
function joiningYears(a, b) {
  const { count, towns, linedUp, gaps } = data.histories;
  return range(0, count).map((history) => {
    const places = [a, b].map((node) => linedUp.indexOf(towns.indexOf(node), history * towns.length));
    return largest(gaps.subarray(smallest(places), largest(places)));
  });
}

/** The stretches of the cheapest way from one node to another, in order (Dijkstra's method). */
function cheapestWay(a, b, costOf) {
  const { ends } = data.histories;
  const leaving = range(0, largest(ends) + 1).map(() => []);
  for (const [side, node] of ends.entries()) leaving[node].push({ stretch: side >> 1, next: ends[side ^ 1] });
  const reached = new Map([[b, { cost: 0 }]]);
  const frontier = new Set([b]);
  for (let node = b; node !== a; ) {
    frontier.delete(node);
    for (const { stretch, next } of leaving[node]) {
      const cost = reached.get(node).cost + costOf(stretch);
      if (cost >= reached.get(next)?.cost) continue;
      reached.set(next, { cost, stretch, onward: node });
      frontier.add(next);
    }
    node = [...frontier].reduce((best, other) => (reached.get(other).cost < reached.get(best).cost ? other : best));
  }
  const way = [];
  for (let node = a; node !== b; node = reached.get(node).onward) way.push(reached.get(node).stretch);
  return way;
}

/** Give the `years` (early, likely, late) and the `way` between two sites, or else the `problem`. */
function journeyBetween(from, to) {
  const { siteNode, count, countForWay, years, metres, never } = data.histories;
  const [a, b] = [siteNode[from], siteNode[to]];
  if (a < 0 || b < 0)
    return { problem: `${nameOf(data.sites, a < 0 ? from : to)} lies too far from every road.`, way: [] };
  if (a === b) return { problem: "They lie at the same point of the roads.", way: [] };
  const joined = joiningYears(a, b);
  if (joined[0] === never) return { problem: "No road on the map joins them.", way: [] };
  const rising = Int32Array.from(joined).sort();
  // Of the ways that were most surely open by then, take the shortest.
  const wasOpen = (stretch) =>
    years
      .subarray(stretch * countForWay, (stretch + 1) * countForWay)
      .filter((year, history) => year <= joined[history]).length / countForWay;
  const way = cheapestWay(a, b, (stretch) => metres[stretch] * (0.1 - Math.log(Math.max(1e-3, wasOpen(stretch)))));
  return { years: [10, 50, 90].map((level) => rising[Math.ceil((level * count) / 100) - 1]), way };
}

/** The answer for a selected journey, with the `lines` that draw it. It is worked out once. */
export function journeyOf(selected) {
  if (!selected.answer) {
    const answer = journeyBetween(selected.row, selected.to);
    const way = new Set(answer.way);
    selected.answer = {
      ...answer,
      lines: range(0, data.dates.stretch.length).filter((line) => way.has(data.dates.stretch[line])),
    };
  }
  return selected.answer;
}
