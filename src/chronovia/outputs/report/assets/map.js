// The map's state and controls, and when each part is drawn again.

import { data } from "./data.js";
import { details } from "./details.js";
import { $, clamp, fill, html, link, present, range } from "./dom.js";
import { listen } from "./gestures.js";
import { legend } from "./legend.js";
import { classOf, linesIn, paintLand, paintMarks, paintRoads } from "./paint.js";
import { surface } from "./pen.js";
import { pick } from "./pick.js";
import { overlayOfRepair, parentsOf, pathsOfRepair } from "./relations.js";
import { wireSearch } from "./search.js";
import { boxOf, pointOf, verticesOf, View } from "./view.js";
import { brief, by, fixed, nameOf, overTime } from "./words.js";

export class RoadMap {
  constructor() {
    this.state = { layer: data.layers.p, step: data.shown.length - 1, overlays: new Set(), selected: null };
    const placed = (places) => range(0, places?.x.length ?? 0).filter((row) => places.placed[row]).map((row) => pointOf(places, row));
    const { home } = data.map;
    this.view = new View(boxOf([home.slice(0, 2), home.slice(2), ...placed(data.sites), ...placed(data.evidence)]));
    this.wireLayers();
    this.wireTime();
    this.wireView();
    wireSearch((found) => this.goTo(found));
    $("details").addEventListener("keydown", ({ key }) => key === "Escape" && this.select(null));
  }

  wireLayers() {
    const { overlays } = this.state;
    fill($("layer"), Object.entries(data.layers).map(([value, { name }]) => html("option", { value }, name)));
    $("layer").addEventListener("change", (event) => this.showLayer(event.target.value));
    for (const button of document.querySelectorAll("[data-layer]")) {
      button.addEventListener("click", () => {
        this.showLayer(button.dataset.layer);
        $("map").scrollIntoView();
        $("layer").focus({ preventScroll: true });
      });
    }
    const offered = [
      ["sites", "Sites", true],
      data.evidence && ["evidence", "Evidence", data.evidence.x.length <= 300],
      data.waterways.x.length > 0 && ["waterways", "Waterways", true],
      data.mended.x.length > 0 && ["repairs", "Repairs", false],
      data.repairs.kind.filter((kind) => kind === "component").length > 1 && ["components", "Components", false],
    ];
    for (const [name, label, on] of offered.filter(present)) {
      if (on) overlays.add(name);
      const change = (event) => this.showOverlay(name, event.target.checked);
      $("overlays").append(html("label", {}, html("input", { id: `show-${name}`, type: "checkbox", checked: on && "", change }), label));
    }
  }

  wireTime() {
    const [slider, last] = [$("period"), data.shown.length - 1];
    Object.assign(slider, { max: last, value: last });
    if (last < 30) fill($("ticks"), range(0, last + 1).map((value) => html("option", { value })));
    slider.disabled = $("play").disabled = last === 0;
    let timer = null;
    const play = (on) => {
      clearInterval(timer);
      timer = on ? setInterval(advance, clamp(8000 / last, 120, 800)) : null;
      $("play").classList.toggle("playing", on);
      $("play").setAttribute("aria-label", on ? "Pause" : "Play");
    };
    const advance = () => {
      this.showStep((this.state.step + 1) % (last + 1));
      if (this.state.step === last) play(false);
    };
    $("play").addEventListener("click", () => {
      play(timer === null);
      if (timer !== null) advance();
    });
    slider.addEventListener("input", () => {
      play(false);
      this.showStep(slider.valueAsNumber);
    });
  }

  wireView() {
    const { view } = this;
    const buttons = { "zoom-in": () => view.zoom(2), "zoom-out": () => view.zoom(0.5), "zoom-home": () => view.fit(data.map.home) };
    for (const [id, act] of Object.entries(buttons)) {
      $(id).addEventListener("click", () => {
        act();
        this.drawAll();
      });
    }
    listen($("canvases"), view, {
      moved: () => this.moved(),
      choose: (point, reach) => this.select(pick(view, this.state, point, reach)),
      hover: (point) => this.hover(point),
      clear: () => this.select(null),
    });
    const resize = () => {
      const { clientWidth: width, clientHeight: height } = $("canvases");
      if (!width || (width === view.width && height === view.height)) return;
      const wasHome = !view.width || view.atHome;
      Object.assign(view, { width, height });
      if (wasHome) view.fit(data.map.home);
      this.drawAll();
    };
    this.explain();
    resize();
    new ResizeObserver(() => requestAnimationFrame(resize)).observe($("canvases"));
  }

  showLayer(name) {
    $("layer").value = name;
    this.state.layer = data.layers[name];
    this.explain();
    this.draw("roads", "marks");
  }

  showOverlay(name, on) {
    $(`show-${name}`).checked = on;
    this.state.overlays[on ? "add" : "delete"](name);
    this.explain();
    this.draw("roads", "marks");
  }

  showStep(step) {
    $("period").value = this.state.step = step;
    this.draw("roads", "marks");
    this.describe();
  }

  showRoute(parent) {
    if (this.state.selected) this.state.selected.parent = parent;
    this.draw("marks");
  }

  select(selected) {
    if (selected?.kind === "site") selected.row = data.sites.first[selected.row];
    const inPanel = $("details").contains(document.activeElement);
    this.state.selected = selected;
    this.describe();
    this.draw("marks");
    $("details").scrollTop = 0;
    fill($("announcement"), selected && [...$("details").querySelectorAll("h3, h3 + p")].map((node) => `${node.textContent} `));
    if (inPanel && !selected) $("canvases").focus({ preventScroll: true });
  }

  /** Select something and bring it to the middle of the map, with its parents in sight. */
  goTo(selected) {
    this.select(selected);
    const { kind, row } = selected;
    const points = {
      road: () => verticesOf(data.roads, row),
      repair() {
        const [paths, own] = pathsOfRepair(row);
        return own.flatMap((path) => verticesOf(paths, path));
      },
      evidence: () => [pointOf(data.evidence, row)],
      site: () => {
        const [x, y] = pointOf(data.sites, row);
        const parents = parentsOf(row).map((pair) => pointOf(data.sites, data.parents.site[pair]));
        return [[x, y], ...parents.flatMap(([px, py]) => [[px, py], [2 * x - px, 2 * y - py]])];
      },
    }[kind]();
    const overlay = kind === "repair" ? overlayOfRepair(row) : TABLE_OF[kind];
    if ($(`show-${overlay}`)) this.showOverlay(overlay, true);
    const closest = this.view.homeScale * clamp(Math.sqrt(data.sites.x.length) / 3, 2, 60);
    if (points.length) this.view.fit(boxOf(points), 40, kind === "repair" ? Infinity : closest);
    this.drawAll();
    const { top, bottom } = $("stage").getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) $("map").scrollIntoView();
  }

  /** A button that leads to a site, an item of evidence or a repair, and takes the keyboard there. */
  link(kind, row, text = nameOf(data[TABLE_OF[kind]], row)) {
    return link(text, () => {
      this.goTo({ kind, row });
      $("details").querySelector("h3").focus({ preventScroll: true });
    });
  }

  hover(point) {
    const found = point && pick(this.view, this.state, point, 8);
    const degrees = (value, signs) => `${Math.abs(value).toFixed(3)}° ${signs[Number(value < 0)]}`;
    const [lon, lat] = point ? this.view.degrees(...point) : [];
    fill($("position"), point && `${degrees(lat, "NS")}, ${degrees(lon, "EW")}`);
    $("canvases").classList.toggle("pointing", Boolean(found));
    $("tip").hidden = !found;
    if (!found) return;
    const { kind, row } = found;
    const { layer, step } = this.state;
    const index = classOf(layer, row, step);
    const value = layer.shows && index < layer.onScale && fixed(overTime(data.values[layer.shows], row)[step]);
    if (kind === "road") fill($("tip"), value || layer.styles[index].label);
    else fill($("tip"), kind === "repair" ? data.repairs.kind[row] : nameOf(data[TABLE_OF[kind]], row));
    const left = Math.min(point[0] + 12, this.view.width - $("tip").offsetWidth - 4);
    Object.assign($("tip").style, { left: `${left}px`, top: `${Math.max(2, point[1] - 28)}px` });
  }

  explain() {
    fill($("legend"), legend(this.state));
    fill($("about"), this.state.layer.about);
    this.describe();
  }

  describe() {
    const { selected, step } = this.state;
    const label = by(data.shown[step]);
    fill($("year"), label);
    $("period").setAttribute("aria-valuetext", label);
    [$("details").hidden, $("guide").hidden] = [!selected, Boolean(selected)];
    fill($("details"), selected && details(this, $("details").clientWidth - 28));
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
    this.draw("land", "roads", "marks");
    for (const canvas of $("canvases").children) canvas.style.transform = "";
    this.drawn = { corner: view.fromScreen(0, 0), scale: view.scale, quick: linesIn(view, data.roads).length < 5000 };
    $("canvases").classList.toggle("zoomed", !view.atHome);
    const { km, pixels } = view.scaleBar(110);
    fill($("scale"), km < 1 ? `${brief(km * 1000)} m` : `${brief(km)} km`).style.width = `${pixels}px`;
  }

  draw(...names) {
    if (this.pending) return this.drawAll();
    const painters = { land: paintLand, roads: paintRoads, marks: paintMarks };
    for (const name of names) painters[name](surface($(name), this.view.width, this.view.height), this.view, this.state);
  }
}

const TABLE_OF = { site: "sites", evidence: "evidence" };
