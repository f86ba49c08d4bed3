// The key to whatever the map shows now.

import { data } from "./data.js";
import { html, present } from "./dom.js";
import { marksUsed } from "./marks.js";
import { mark, stroke, surface } from "./pen.js";

export const KEY = { width: 22, height: 16, toX: (x) => x, toY: (y) => y };

/** The entries for the roads and those for all else. Each has a `label`, and can `draw` its sample. */
export function legendEntries(state) {
  const { layer, overlays } = state;
  const { lines, marks } = data.looks;
  const sample = { x: [2, KEY.width - 2], y: [8, 8], start: [0, 2] };
  const ofLine = (look) => ({ label: look.label, draw: (pen) => stroke(pen, KEY, sample, [0], look, 1.5) });
  const ofMark = (look) => ({ label: look.label, draw: (pen) => mark(pen, KEY.width / 2, 8, look) });
  const others = [
    overlays.has("waterways") && ofLine(lines.waterway),
    overlays.has("components") && ofLine(lines.component),
    ...marksUsed(state).map((name) => ofMark(marks[name])),
  ];
  return [Array.from(layer.used, (index) => ofLine(layer.styles[index])), others.filter(present)];
}

export function legend(state) {
  const key = ({ label, draw }) => {
    const canvas = html("canvas", { "aria-hidden": "true" });
    const pen = surface(canvas, KEY.width, KEY.height);
    pen.fillStyle = data.looks.colours.white;
    pen.fillRect(0, 0, KEY.width, KEY.height);
    draw(pen);
    return html("span", {}, canvas, label);
  };
  const [roads, others] = legendEntries(state).map((entries) => entries.map(key));
  return [
    html("div", { class: "keys scale" }, html("strong", {}, state.layer.title), roads),
    html("div", { class: "keys" }, others),
  ];
}
