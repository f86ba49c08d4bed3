// The key to whatever the map shows now.

import { identity } from "./chart.js";
import { LINES, MARKS, shade } from "./colours.js";
import { data } from "./data.js";
import { html, present, range } from "./dom.js";
import { NOT_INFORMED, OFF_RAMP } from "./layers.js";
import { mark, roadLook, SHADES, siteMark, stroke, surface } from "./paint.js";

export function legend({ layer, layers, overlays }) {
  const key = (name, draw) => {
    const canvas = html("canvas", { "aria-hidden": "true" });
    Object.assign(canvas.style, { width: "18px", height: "16px" });
    draw(surface(canvas, 18, 16));
    return html("span", {}, canvas, name);
  };
  const sample = { x: [0, 18], y: [8, 8], start: [0, 2] };
  const lineKey = (name, look) => key(name, (pen) => stroke(pen, { toX: identity, toY: identity }, sample, [0], look));
  const markKey = (look) => key(look.name, (pen) => mark(pen, 9, 8, look));

  const ramp = html("canvas", { width: SHADES + 1, height: 1 });
  const pen = ramp.getContext("2d");
  for (const i of range(0, SHADES + 1)) {
    pen.fillStyle = shade(layer.ramp, layer.reversed ? 1 - i / SHADES : i / SHADES);
    pen.fillRect(i, 0, 1, 1);
  }
  const stability = layer === layers.stability;
  const idle = data.sites.role.some((_, row) => siteMark(row, 0) === "idle");
  return [
    html("div", { class: "ramp" }, layer.unit, ramp, html("div", {}, layer.ticks.map((tick) => html("span", {}, tick)))),
    html(
      "div",
      { class: "keys" },
      layer.offRamp && lineKey(layer.offRamp, roadLook(layer, OFF_RAMP, 1)),
      data.roads.informed.includes(0) && lineKey("not informed", roadLook(layer, NOT_INFORMED, 1)),
      overlays.has("waterways") && lineKey("waterway", LINES.waterway),
      (overlays.has("sites") || stability) && [MARKS.root, MARKS.child, MARKS.later, idle && MARKS.idle].filter(present).map(markKey),
      overlays.has("evidence") && [MARKS.evidence, MARKS.otherEvidence].map(markKey),
      overlays.has("repairs") && markKey(MARKS.repair),
      overlays.has("components") && lineKey("separate component", LINES.component),
      stability && markKey(MARKS.unstable),
    ),
  ];
}
