// Which part of the plane the map shows, and how the plane relates to the screen and the globe.

import { data } from "./data.js";
import { clamp, largest, range, smallest } from "./dom.js";
import { brief } from "./words.js";

const EQUATOR_KM_PER_DEGREE = 111.3195;
const ECCENTRICITY_SQUARED = 0.00669438;

export class View {
  x = 0;
  y = 0;
  scale = 1;
  width = 0;
  height = 0;
  /** Whether the view was left showing the whole map, which it then does at any size. */
  isWhole = true;

  /** `limits` is the box that the centre stays in. */
  constructor(limits) {
    this.limits = limits;
  }

  toX = (x) => (x - this.x) * this.scale + this.width / 2;
  toY = (y) => (this.y - y) * this.scale + this.height / 2;
  fromScreen = (x, y) => [this.x + (x - this.width / 2) / this.scale, this.y - (y - this.height / 2) / this.scale];

  scaleFor([west, south, east, north], margin = 18) {
    const side = margin && Math.max(margin, this.width > 600 ? 54 : 0); // clear of the zoom buttons, if there is room
    return Math.min((this.width - 2 * side) / (east - west), (this.height - 2 * margin) / (north - south));
  }

  get homeScale() {
    return this.scaleFor(data.map.home);
  }

  get atHome() {
    return this.scale < this.homeScale * 1.01;
  }

  /** How much of the plane the shorter side of the screen spans. */
  get span() {
    return Math.min(this.width, this.height) / this.scale;
  }

  showWhole() {
    this.fit(data.map.home);
    this.isWhole = true;
  }

  resize(width, height) {
    Object.assign(this, { width, height });
    if (this.isWhole) this.showWhole();
  }

  set(x, y, scale) {
    this.isWhole = false;
    const [west, south, east, north] = this.limits;
    this.scale = this.allowed(scale);
    this.x = clamp(x, west, east);
    this.y = clamp(y, south, north);
  }

  allowed = (scale) => clamp(scale, Math.min(this.homeScale, this.scaleFor(this.limits)), 1);

  fit(box, margin, closest = Infinity) {
    this.set((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, Math.min(closest, this.scaleFor(box, margin)));
  }

  pan(right, down) {
    this.set(this.x - right / this.scale, this.y + down / this.scale, this.scale);
  }

  /** Zoom so that what is at (x, y) on the screen stays there. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [atX, atY] = this.fromScreen(x, y);
    const scale = this.allowed(this.scale * factor);
    this.set(atX - (x - this.width / 2) / scale, atY + (y - this.height / 2) / scale, scale);
  }

  degrees(x, y) {
    const [east, north] = this.fromScreen(x, y).map((value) => value / data.map.units);
    return [east - 360 * Math.round(east / 360), (Math.atan(Math.sinh((north * Math.PI) / 180)) * 180) / Math.PI];
  }

  /** A round distance along the middle of the map, and its width on the screen. */
  scaleBar(widest = 110) {
    const latitude = (this.degrees(0, this.height / 2)[1] * Math.PI) / 180;
    const shrink = Math.cos(latitude) / Math.sqrt(1 - ECCENTRICITY_SQUARED * Math.sin(latitude) ** 2);
    const kmPerPixel = (EQUATOR_KM_PER_DEGREE * shrink) / data.map.units / this.scale;
    const power = 10 ** Math.floor(Math.log10(widest * kmPerPixel));
    const km = power * [5, 2, 1].find((factor) => factor * power <= widest * kmPerPixel);
    return { label: km < 1 ? `${brief(km * 1000)} m` : `${brief(km)} km`, pixels: km / kmPerPixel };
  }
}

/** The box around some points, each [x, y]. */
export function boxOf(points) {
  const [xs, ys] = [0, 1].map((side) => points.map((point) => point[side]));
  return [smallest(xs), smallest(ys), largest(xs), largest(ys)];
}

export const pointOf = (places, row) => [places.x[row], places.y[row]];
export const verticesOf = (paths, line) =>
  range(paths.start[line], paths.start[line + 1]).map((i) => pointOf(paths, i));
