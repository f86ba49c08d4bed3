// The map as one picture with its title, scale bar and legend, for saving and for printing.

import { data } from "./data.js";
import { $, html, present } from "./dom.js";
import { KEY, legendEntries } from "./legend.js";
import { paintMarks } from "./marks.js";
import { paintLand, paintRoads } from "./paint.js";
import { FONT, surface } from "./pen.js";
import { titleOf } from "./selection.js";
import { by } from "./words.js";

const MARGIN = 12;
const LEADING = 19;
/** The picture's width in its own pixels: enough for 300 dots per inch across a page. */
const PICTURE_PIXELS = 2100;

/** Place items from left to right, in as many rows as they need. Give the height at which they end. */
function flow(pen, items, width, top, draw) {
  let [x, y] = [MARGIN, top];
  for (const item of items) {
    const indent = item.draw ? KEY.width + 4 : 0;
    const size = indent + pen.measureText(item.label).width;
    if (x > MARGIN && x + size > width - MARGIN) [x, y] = [MARGIN, y + LEADING];
    if (draw) {
      pen.save();
      pen.translate(x, y);
      pen.fillText(item.label, indent, KEY.height / 2, width - 2 * MARGIN);
      item.draw?.(pen);
      pen.restore();
    }
    x += size + (item.draw ? 14 : 0);
  }
  return items.length ? y + LEADING : top;
}

/** Write the title, legend and credit below the map, or only measure them. Give the picture's height. */
function caption(pen, { view, state }, draw) {
  const { layer, step, selected } = state;
  const { ink, grey } = data.looks.colours;
  const words = (text) => text.split(/(?<= )/).map((label) => ({ label }));
  const [roads, others] = legendEntries(state);
  const shown = [
    layer.title,
    layer.timed && `shown ${by(data.shown[step])}`,
    selected && `selected: ${titleOf(selected)}`,
  ];
  const paragraphs = [
    ["600 15px", ink, words(document.querySelector("h1").textContent)],
    ["600 12px", ink, words(shown.filter(present).join(" · "))],
    ["12px", ink, roads],
    ["12px", grey, others],
    ["10px", grey, words($("credit").textContent)],
  ];
  let top = view.height + MARGIN;
  for (const [size, fillStyle, items] of paragraphs) {
    Object.assign(pen, { font: `${size} ${FONT}`, fillStyle, textBaseline: "middle", textAlign: "left" });
    top = flow(pen, items, view.width, top, draw) + 2;
  }
  return top + MARGIN / 2;
}

function paintScaleBar(pen, view) {
  const { label, pixels } = view.scaleBar();
  const [left, bottom] = [MARGIN, view.height - MARGIN];
  pen.fillStyle = "#fffa";
  pen.fillRect(left, bottom - 18, pixels, 18);
  Object.assign(pen, {
    fillStyle: data.looks.colours.ink,
    font: `12px ${FONT}`,
    textAlign: "center",
    textBaseline: "middle",
  });
  pen.fillRect(left, bottom - 1.5, pixels, 1.5);
  for (const x of [left, left + pixels - 1.5]) pen.fillRect(x, bottom - 8, 1.5, 8);
  pen.fillText(label, left + pixels / 2, bottom - 9);
}

export function picture(map) {
  const { view, state } = map;
  const canvas = html("canvas", { role: "img", "aria-label": state.layer.title });
  const height = caption(canvas.getContext("2d"), map, false);
  const pen = surface(canvas, view.width, height, PICTURE_PIXELS / view.width);
  pen.fillStyle = data.looks.colours.white;
  pen.fillRect(0, 0, view.width, height);
  pen.save();
  pen.rect(0, 0, view.width, view.height);
  pen.clip();
  for (const paint of [paintLand, paintRoads, paintMarks, paintScaleBar]) paint(pen, view, state);
  pen.restore();
  caption(pen, map, true);
  return canvas;
}

export function savePicture(map) {
  const { layer, step } = map.state;
  const download = `${layer.name}${layer.timed ? ` ${by(data.shown[step])}` : ""}.png`;
  picture(map).toBlob((blob) => html("a", { href: URL.createObjectURL(blob), download }).click());
}
