// Writes the names of sites wherever they fit.

import { data } from "./data.js";
import { clamp, range } from "./dom.js";
import { FONT } from "./pen.js";
import { nameOf } from "./words.js";

const NAME_HEIGHT = 13;
const CELL = 2;
const MOST_NAMES_TRIED = 400;
/** Where a name may stand, as steps across and down from its mark, the best first. */
const SIDES = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -0.7],
  [-1, -0.7],
  [1, 0.7],
  [-1, 0.7],
];

/** Keeps track of which cells of the screen are covered. A box is [left, top, width, height]. */
class Room {
  constructor(view) {
    this.view = view;
    this.columns = Math.ceil(view.width / CELL) + 1;
    this.covered = new Uint8Array(this.columns * (Math.ceil(view.height / CELL) + 1));
  }

  /** The [first, end) cell of each row of a box. */
  rows([left, top, width, height]) {
    const [first, last] = [left, left + width].map((x) => clamp(Math.floor(x / CELL), 0, this.columns - 1));
    const rows = range(Math.max(0, Math.floor(top / CELL)), Math.floor((top + height) / CELL) + 1);
    return rows.map((row) => [row * this.columns + first, row * this.columns + last + 1]);
  }

  cover(box) {
    for (const [first, end] of this.rows(box)) this.covered.fill(1, first, end);
  }

  holds(box) {
    const [left, top, width, height] = box;
    const isInside = left > 0 && top > 0 && left + width < this.view.width && top + height < this.view.height;
    return isInside && this.rows(box).every(([first, end]) => !this.covered.subarray(first, end).includes(1));
  }
}

/**
 * Name the `chief` sites, which may cover other marks, and then as many `others` as fit between the
 * marks. Of those, the nearest to the point `focus` come first.
 */
export function paintNames(pen, view, chief, others, focus) {
  Object.assign(pen, { textBaseline: "middle", textAlign: "left", lineJoin: "round", lineWidth: 3 });
  Object.assign(pen, { fillStyle: data.looks.colours.ink, strokeStyle: "#fffe" });
  const room = new Room(view);
  room.cover([view.width - 52, 0, 52, 186]); // the buttons
  const at = (row) => [view.toX(data.sites.x[row]), view.toY(data.sites.y[row])];
  const reserve = (row, radius) => room.cover([...at(row).map((middle) => middle - radius), 2 * radius, 2 * radius]);
  const write = (row, gap) => {
    const name = nameOf(data.sites, row)
      .replace(/ \(.{8,}\)$/u, "")
      .replace(/^(.{27}).{2,}$/su, "$1…");
    const [[x, y], { width }] = [at(row), pen.measureText(name)];
    const corner = ([across, down]) => [
      x + across * gap + ((across - 1) * width) / 2,
      y + down * gap + ((down - 1) * NAME_HEIGHT) / 2,
    ];
    const box = SIDES.map((side) => [...corner(side), width, NAME_HEIGHT]).find((box) => room.holds(box));
    if (!box) return;
    room.cover(box);
    pen.strokeText(name, box[0], box[1] + NAME_HEIGHT / 2);
    pen.fillText(name, box[0], box[1] + NAME_HEIGHT / 2);
  };

  pen.font = `600 12px ${FONT}`;
  for (const row of chief) reserve(row, 8);
  for (const row of new Set(chief)) write(row, 12);

  pen.font = `11px ${FONT}`;
  const away = (row) => Math.hypot(data.sites.x[row] - focus[0], data.sites.y[row] - focus[1]);
  const nearest = others.filter((row) => !chief.includes(row)).sort((a, b) => away(a) - away(b));
  for (const row of nearest) reserve(row, 2);
  for (const row of nearest.slice(0, MOST_NAMES_TRIED)) write(row, 6);
}
