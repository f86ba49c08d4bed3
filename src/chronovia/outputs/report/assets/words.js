// The page's numbers, years and places as text.

import { data } from "./data.js";
import { present, range } from "./dom.js";

/** The value of 1 in the packed probabilities. */
export const whole = () => 10 ** data.decimals;
export const fixed = (packed) => (present(packed) && packed >= 0 ? (packed / whole()).toFixed(data.decimals) : "");
export const unpacked = (values) => Array.from(values, (value) => (value < 0 ? null : value / whole()));
const FORMATS = range(0, 4).map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);
export const number = (value, digits = 0) => (present(value) ? FORMATS[digits].format(value) : "");
export const decimals = (digits) => (value) => number(value, digits);
export const brief = (value) => (present(value) ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : "");
export const kilometres = (value) =>
  !present(value) ? "" : value < 1 ? `${number(value * 1000)} m` : `${number(value, 1)} km`;
/** A figure of the dating, which is shown to two decimals. */
export const rough = (packed) => number(packed / whole(), 2);
export const percent = (share) => `${number(100 * share, share < 0.01 ? 2 : 1)}%`;
const degrees = (value, signs) => `${Math.abs(value).toFixed(3)}° ${signs[Number(value < 0)]}`;
export const position = (lon, lat) => `${degrees(lat, "NS")}, ${degrees(lon, "EW")}`;
export const year = (value) => data.labels[value] ?? "";
export const yearRange = (from, to) => (year(from) === year(to) ? year(from) : `${year(from)} to ${year(to)}`);
export const periodEnd = (period) => year(data.boundaries[period]);
export const by = (period) => `by ${periodEnd(period)}`;
/** The year in which a road reaches a level. It may still do so after the last period. */
export const reachedIn = (end) => year(end) || `not ${by(data.boundaries.length - 1)}`;
export const shownYears = () => Array.from(data.shown, (period) => data.boundaries[period]);

/** One row of a matrix that has a column for each period shown. */
export const overTime = (matrix, row) => matrix.subarray(row * data.shown.length, (row + 1) * data.shown.length);

export const takesPart = (row) => data.sites.role[row] === "root" || data.sites.role[row] === "child";

export const nameOf = (places, row) => String(places.name[row] || places.id[row]);

export function dateOf(places, row) {
  const [from, to] = [places.year_from[row], places.year_to[row]];
  return present(to) && !present(from) ? `by ${year(to)}` : yearRange(from, to);
}

/** The letters that Unicode does not take apart into a plain letter and an accent. */
const LETTERS = { ı: "i", ß: "ss", ł: "l", ø: "o", đ: "d", ð: "d", þ: "th", æ: "ae", œ: "oe", ħ: "h", ə: "e", ς: "σ" };

/** Text without case, accents, apostrophes or hyphens, so that "qalat" finds "Qal’at" and "lodz" finds "Łódź". */
export const plain = (text) =>
  String(text ?? "")
    .replace(/['’‘`´ʻʼʾʿ]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/\p{Pd}/gu, " ")
    .replace(/[^ -~]/g, (letter) => LETTERS[letter] ?? letter);
