// The map's state, and what is drawn again when it changes.

import { Address } from "./address.js";
import { data } from "./data.js";
import { details } from "./details.js";
import { $, clamp, fill, html, link, present, range } from "./dom.js";
import { roadTip, timedLayer } from "./layers.js";
import { legend } from "./legend.js";
import { paintMarks } from "./marks.js";
import { linesIn, paintLand, paintRoads } from "./paint.js";
import { surface } from "./pen.js";
import { pick } from "./pick.js";
import { KINDS, pointsOf, titleOf } from "./selection.js";
import { boxOf, pointOf, View } from "./view.js";
import { by, position } from "./words.js";

const PAINTERS = { land: paintLand, roads: paintRoads, marks: paintMarks };

export class RoadMap {
  /** A `layer`, a `step` of the slider, the `overlays`, what is `selected`, and the `parent` whose route shows. */
  state = {};
  address = new Address(this);
  followers = [];
  stale = new Set();

  constructor() {
    const placed = (places) =>
      range(0, places?.x.length ?? 0)
        .filter((row) => places.placed[row])
        .map((row) => pointOf(places, row));
    const { home } = data.map;
    this.view = new View(boxOf([home.slice(0, 2), home.slice(2), ...placed(data.sites), ...placed(data.evidence)]));
    this.view.resize($("canvases").clientWidth, $("canvases").clientHeight);
  }

  /** Change some of the state, and bring up to date only what depends on that. */
  update(changes) {
    const changed = (...names) => names.some((name) => name in changes);
    const { state } = this;
    const asksAnew = changed("layer") && changes.layer.question !== state.layer?.question;
    Object.assign(state, changed("selected") && { parent: null, from: null }, changes);
    if (changed("layer", "overlays")) this.explain();
    if (changed("layer", "step")) this.showTime();
    if (changed("selected") || asksAnew) this.describe();
    else for (const follow of this.followers) follow();
    this.draw(changed("layer", "step", "overlays") ? ["roads", "marks"] : ["marks"]);
    this.hover(this.pointer);
    this.address.changed();
  }

  /** Keep a part of the panel up to date. The panel is not built again, so it keeps focus and clicks. */
  follow(node, update) {
    this.followers.push(() => update(node, this.state));
    update(node, this.state);
    return node;
  }

  /** Text or a picture in the panel that depends on the step. */
  timed(content, node = html("span")) {
    return this.follow(node, (_, { step }) => fill(node, content(step)));
  }

  select(selected) {
    const inPanel = $("details").contains(document.activeElement);
    const { from } = this.state;
    const isJourney = present(from) && selected?.kind === "site" && selected.row !== from;
    this.update({ selected: isJourney ? { kind: "journey", row: from, to: selected.row } : selected });
    $("details").scrollTop = 0;
    fill(
      $("announcement"),
      selected && [...$("details").querySelectorAll("h3, .headline, .notice")].map((node) => `${node.textContent} `),
    );
    if (inPanel && !selected) $("canvases").focus({ preventScroll: true });
  }

  /** Select something and bring it to the middle of the map. Back returns to where the reader was. */
  goTo(selected) {
    this.address.leave();
    const overlay = KINDS[selected.kind].overlay?.(selected);
    if ($(`show-${overlay}`)) this.update({ overlays: this.state.overlays.add(overlay) });
    if (KINDS[selected.kind].layer) this.update({ layer: KINDS[selected.kind].layer(this.state.layer) });
    const points = pointsOf(selected);
    const near = this.view.homeScale * clamp(Math.sqrt(data.sites.x.length) / 2.5, 2, 60);
    if (points.length) this.view.fit(boxOf(points), 40, { repair: Infinity, road: 2 * near }[selected.kind] ?? near);
    this.drawAll();
    this.select(selected);
    this.address.write();
    this.reveal();
  }

  reveal() {
    const { top, bottom } = $("stage").getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) $("map").scrollIntoView();
  }

  /** A button that leads to something on the map, and takes the keyboard there. */
  link(selected, text = titleOf(selected)) {
    return link(text, () => {
      this.goTo({ ...selected });
      this.focusPanel();
    });
  }

  focusPanel() {
    $("details").querySelector("h3").focus({ preventScroll: true });
  }

  hover(point) {
    this.pointer = point;
    const found = point && pick(this.view, this.state, point, 8);
    fill($("position"), point && position(...this.view.degrees(...point)));
    $("canvases").classList.toggle("pointing", Boolean(found));
    $("tip").hidden = !found;
    if (!found) return;
    fill($("tip"), found.kind === "road" ? roadTip(this.state, found.row) : titleOf(found));
    const left = Math.min(point[0] + 12, this.view.width - $("tip").offsetWidth - 4);
    Object.assign($("tip").style, { left: `${left}px`, top: `${Math.max(2, point[1] - 28)}px` });
  }

  explain() {
    const { layer, overlays } = this.state;
    $("layer").value = layer.key;
    for (const box of $("overlays").querySelectorAll("input")) box.checked = overlays.has(box.value);
    fill($("legend"), legend(this.state));
    fill($("question"), layer.question);
    fill($("about"), layer.about);
    for (const node of $("guide").querySelectorAll("[data-question]"))
      node.hidden = (node.dataset.question === "spread") !== layer.spread;
  }

  showTime() {
    const { layer, step } = this.state;
    const label = layer.timed ? by(data.shown[step]) : "all years";
    $("period").value = step;
    $("period").setAttribute("aria-valuetext", label);
    $("period").disabled = $("play").disabled = data.shown.length === 1 || !timedLayer(layer);
    fill($("year"), label);
  }

  describe() {
    const { selected } = this.state;
    [$("details").hidden, $("guide").hidden] = [!selected, Boolean(selected)];
    this.followers = [];
    fill($("details"), selected && details(this, Math.min(480, $("details").clientWidth - 28)));
  }

  /** While the view moves, slide the last picture along, unless drawing is quick enough to keep up. */
  moved() {
    const { view, drawn } = this;
    const zoom = view.scale / drawn.scale;
    const transform = `translate(${view.toX(drawn.corner[0])}px, ${view.toY(drawn.corner[1])}px) scale(${zoom})`;
    for (const canvas of $("canvases").children) canvas.style.transform = transform;
    this.pending ??= setTimeout(() => this.drawAll(), drawn.quick ? 0 : 400);
  }

  drawAll() {
    const { view } = this;
    clearTimeout(this.pending);
    this.pending = null;
    this.draw(Object.keys(PAINTERS));
    for (const canvas of $("canvases").children) canvas.style.transform = "";
    this.drawn = { corner: view.fromScreen(0, 0), scale: view.scale, quick: linesIn(view, data.roads).length < 5000 };
    $("canvases").classList.toggle("zoomed", !view.atHome);
    const { label, pixels } = view.scaleBar();
    fill($("scale"), label).style.width = `${pixels}px`;
    this.address.changed();
  }

  /** Paint these canvases once the present event is dealt with, however often it asks. */
  draw(names) {
    if (this.pending) return this.drawAll();
    for (const name of names) this.stale.add(name);
    queueMicrotask(() => {
      for (const name of this.stale)
        PAINTERS[name](surface($(name), this.view.width, this.view.height), this.view, this.state);
      this.stale.clear();
    });
  }
}
