// Colours and symbols, as in the figures. Ramps run from light to dark, and no meaning rests on hue alone.

import { clamp } from "./dom.js";

export const COLOURS = {
  ink: "#1a1a1a",
  guide: "#8b929a",
  sea: "#dfe9f0",
  land: "#fdfcf9",
  coast: "#9fb2bf",
  uninformed: "#808080",
  inactive: "#c4c0b8",
  model: "#1f4e8f",
  baseline: "#e8801a",
  evidence: "#35c4b5",
  selected: "#0a84e0",
};

const WARM = ["#f0c35a", "#f29441", "#dd5a48", "#a82e6b", "#601a78", "#170b3b"];
export const RAMPS = {
  probability: WARM,
  spread: [COLOURS.inactive, ...WARM.slice(1)],
  years: ["#b0dd2f", "#38b977", "#26828e", "#3e4989", "#440154"],
};

export const LINES = {
  waterway: { colour: "#6f9fc8", width: 1, dash: [7, 3] },
  repair: { colour: "#00866b", width: 1.8 },
  component: { colour: "#8fdcc2", width: 6 },
};

/** In the order in which they are drawn. */
export const MARKS = {
  otherEvidence: { name: "later or undated evidence", shape: "triangle", edge: "#23897f", size: 3.5 },
  idle: { name: "site that takes no part", shape: "cross", edge: "#777", size: 2.5 },
  later: { name: "later site", shape: "circle", edge: "#8c8c8c", fill: "#8c8c8c", size: 1.7 },
  evidence: { name: "evidence by then", shape: "triangle", edge: COLOURS.ink, fill: COLOURS.evidence, size: 5 },
  child: { name: "site reached", shape: "circle", edge: COLOURS.ink, fill: "#fff", size: 3 },
  root: { name: "root site", shape: "square", edge: "#fff", fill: COLOURS.ink, size: 3.6 },
  repair: { name: "repair", shape: "circle", edge: LINES.repair.colour, size: 5 },
  unstable: { name: "change without the site", shape: "circle", edge: COLOURS.model, fill: "#1f4e8f26", size: 7 },
  selected: { shape: "circle", edge: COLOURS.selected, fill: "#fffa" },
};

export function shade(ramp, level) {
  const place = clamp(level, 0, 1) * (ramp.length - 1);
  const below = Math.min(Math.floor(place), ramp.length - 2);
  const channel = (at) => {
    const [from, to] = [ramp[below], ramp[below + 1]].map((colour) => parseInt(colour.slice(at, at + 2), 16));
    return Math.round(from + (to - from) * (place - below));
  };
  return `rgb(${[1, 3, 5].map(channel)})`;
}
