// Keeps the view in the page's address, so that it can be reloaded, sent to someone or gone back to.

import { data } from "./data.js";
import { present } from "./dom.js";
import { offeredOverlays } from "./layers.js";
import { KINDS } from "./selection.js";
import { shownYears } from "./words.js";

export class Address {
  /** What had the keyboard's focus when each entry of the browser's history was left. */
  origins = [];

  constructor(map) {
    this.map = map;
    addEventListener("popstate", ({ state }) => {
      this.restore();
      this.origins[state?.origin]?.focus({ preventScroll: true });
    });
  }

  /** Note that the view changed. Browsers limit how often an address may, so this waits for a pause. */
  changed() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.write(), 300);
  }

  write() {
    history.replaceState(history.state, "", this.fragment());
  }

  /** Begin a new entry in the browser's history, so that Back returns to this view and this place. */
  leave() {
    history.replaceState({ origin: this.origins.push(document.activeElement) - 1 }, "", this.fragment());
    history.pushState(null, "", location.href);
  }

  fragment() {
    const { state, view } = this.map;
    const { selected } = state;
    const parts = new URLSearchParams({
      layer: state.layer.key,
      by: shownYears()[state.step],
      show: [...state.overlays].join(" "),
    });
    for (const row of selected ? [selected.row, selected.to].filter(present) : []) {
      parts.append(selected.kind, KINDS[selected.kind].keys()[row]);
    }
    if (!view.isWhole) parts.set("at", [view.x, view.y, view.span].map(Math.round).join(" "));
    return `#${parts}`;
  }

  /** Show what the address describes. Whatever it lacks or has wrong is as when the page opens. */
  restore() {
    const { map } = this;
    const parts = new URLSearchParams(location.hash.slice(1));
    const layers = Object.values(data.layers);
    const rowsOf = (kind) =>
      parts.getAll(kind).map((key) => KINDS[kind].keys().findIndex((own) => String(own) === key));
    const selections = Object.keys(KINDS).map((kind) => [kind, rowsOf(kind)]);
    const [kind, [row, to] = []] =
      selections.find(([kind, rows]) => rows.length === (KINDS[kind].ends ?? 1) && !rows.includes(-1)) ?? [];
    const step = shownYears().map(String).indexOf(parts.get("by"));
    const shown = parts.get("show")?.split(" ");
    const overlays = offeredOverlays().filter(({ name, on }) => shown?.includes(name) ?? on);

    const [x, y, span] = (parts.get("at") ?? "").split(" ").map(Number);
    if ([x, y, span].every(Number.isFinite) && span > 0)
      map.view.fit([x - span / 2, y - span / 2, x + span / 2, y + span / 2], 0);
    else map.view.showWhole();
    map.update({
      layer: layers.find(({ key }) => key === parts.get("layer")) ?? layers[0],
      step: step < 0 ? data.shown.length - 1 : step,
      overlays: new Set(overlays.map(({ name }) => name)),
      selected: kind ? { kind, row, to } : null,
    });
    map.drawAll();
    clearTimeout(this.timer);
  }
}
