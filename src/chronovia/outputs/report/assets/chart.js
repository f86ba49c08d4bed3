// Small SVG charts of probabilities over time. A chart has a list of marks; a mark draws itself, given the scales.

import { data } from "./data.js";
import { clamp, html, present, range, svg } from "./dom.js";
import { brief, year } from "./words.js";

const identity = (value) => value;

export function roundTicks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  return range(Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9) + 1).map((i) => i * step + 0);
}

/** An axis with ticks at these years or, if they are many, at the round ones among them. */
function yearAxis(years) {
  if (years.length === 1) return { domain: [years[0] - 1, years[0] + 1], ticks: years };
  const domain = [years[0], years.at(-1)];
  const round = roundTicks(...domain, 8).filter((tick) => years.includes(tick));
  return { domain, ticks: years.length > 20 && round.length > 2 ? round : years };
}

export function scale({ domain: [low, high] }, from, to) {
  return (value) => from + ((value - low) / (high - low)) * (to - from);
}

/** A chart of probabilities over these years. */
export function chart({ width, height, years, marks, about }) {
  const [x, y] = [yearAxis(years), { domain: [0, 1], ticks: [0, 0.5, 1] }];
  const box = { left: 28, right: width - 8, top: 8, bottom: height - 20 };
  const [toX, toY] = [scale(x, box.left, box.right), scale(y, box.bottom, box.top)];

  const labels = x.ticks.map((tick) => {
    const half = 3.4 * year(tick).length;
    return { tick, half, at: clamp(toX(tick), half, width - half) };
  });
  const spaced = (every) => labels.filter((_, i) => i % every === 0);
  const apart = (some) => some.every((a, i) => !i || a.at - some[i - 1].at > a.half + some[i - 1].half + 8);
  const every = range(1, labels.length + 1).find((step) => apart(spaced(step)));

  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": about },
    // A browser that forces a dark page leaves the colours in a drawing alone, so this has its own ground.
    svg("rect", { width, height, fill: data.looks.colours.white }),
    y.ticks.map((tick) => [
      svg("path", { class: "grid", d: `M${box.left} ${toY(tick)}H${box.right}` }),
      svg("text", { x: box.left - 7, y: toY(tick) + 4, "text-anchor": "end" }, brief(tick)),
    ]),
    spaced(every).map(({ tick, at }) => [
      svg("path", { stroke: data.looks.colours.grey, d: `M${toX(tick)} ${box.bottom}v4` }),
      svg("text", { x: at, y: box.bottom + 16, "text-anchor": "middle" }, year(tick)),
    ]),
    marks.filter(present).map((mark) => mark(toX, toY, box)),
  );
}

const known = (xs, ys) => xs.map((x, i) => [x, ys[i]]).filter((point) => point.every(present));

export const curve = (xs, ys, colour, dashed) => (toX, toY) =>
  svg("polyline", {
    points: known(xs, ys)
      .map(([x, y]) => `${toX(x)},${toY(y)}`)
      .join(" "),
    fill: "none",
    stroke: colour,
    "stroke-width": 2,
    "stroke-linejoin": "round",
    "stroke-dasharray": dashed && "5 3",
  });

export const dots =
  (xs, ys, colour, radius = 3) =>
  (toX, toY) =>
    known(xs, ys).map(([x, y]) => svg("circle", { cx: toX(x), cy: toY(y), r: radius, fill: colour }));

export const triangles = (xs, ys, colour) => (toX, toY) =>
  known(xs, ys).map(([x, y]) =>
    svg("path", { d: `M${toX(x)} ${toY(y) - 6}l5 9.5h-10z`, fill: colour, stroke: data.looks.colours.ink }),
  );

export const ribbon =
  (xs, lows, highs, colour, opacity = 0.16) =>
  (toX, toY) =>
    svg("polygon", {
      points: [...known(xs, lows), ...known(xs, highs).reverse()].map(([x, y]) => `${toX(x)},${toY(y)}`).join(" "),
      fill: colour,
      opacity,
    });

export const rule = (x) => (toX, _toY, box) =>
  svg("path", {
    d: `M${toX(x)} ${box.top}V${box.bottom}`,
    stroke: data.looks.colours.grey,
    "stroke-width": 1.5,
    "stroke-dasharray": "3 3",
  });

/** The key to a chart's curves, each [name, colour, dashed]. */
export function keys(curves) {
  const sample = (colour, dashed) =>
    svg("svg", { width: 20, height: 8 }, curve([0, 20], [4, 4], colour, dashed)(identity, identity));
  return html(
    "div",
    { class: "keys" },
    curves.map(([name, ...look]) => html("span", {}, sample(...look), name)),
  );
}
