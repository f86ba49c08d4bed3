// Connects the buttons, slider and boxes around the map to it.

import { data } from "./data.js";
import { $, clamp, fill, html, range } from "./dom.js";
import { listen } from "./gestures.js";
import { offeredOverlays, timedLayer } from "./layers.js";
import { pick } from "./pick.js";
import { picture, savePicture } from "./picture.js";
import { everything, wireSearch } from "./search.js";

export function wireControls(map) {
  wireLayers(map);
  wireTime(map);
  wireView(map);
  wireSearch($("search"), everything, (found) => map.goTo(found));
  $("details").addEventListener("keydown", ({ key }) => key === "Escape" && map.select(null));
  $("save").addEventListener("click", () => savePicture(map));
  addEventListener("beforeprint", () => fill($("printed"), picture(map)));
}

function wireLayers(map) {
  const layers = Object.values(data.layers);
  const options = (label) =>
    layers.filter(({ question }) => question === label).map(({ key, name }) => html("option", { value: key }, name));
  const questions = [...new Set(layers.map(({ question }) => question))];
  fill(
    $("layer"),
    questions.map((label) => html("optgroup", { label }, options(label))),
  );
  $("layer").addEventListener("change", ({ target }) => map.update({ layer: data.layers[target.value] }));
  for (const button of document.querySelectorAll("[data-layer]")) {
    button.addEventListener("click", () => {
      map.address.leave();
      map.view.showWhole();
      map.update({ layer: data.layers[button.dataset.layer], selected: null });
      map.drawAll();
      map.reveal();
      $("layer").focus({ preventScroll: true });
    });
  }
  const change = () =>
    map.update({ overlays: new Set([...$("overlays").querySelectorAll(":checked")].map(({ value }) => value)) });
  const box = ({ name, label }) =>
    html("label", {}, html("input", { id: `show-${name}`, type: "checkbox", value: name, change }), label);
  fill($("overlays"), offeredOverlays().map(box));
}

function wireTime(map) {
  const [slider, last] = [$("period"), data.shown.length - 1];
  slider.max = last;
  if (last < 30)
    fill(
      $("ticks"),
      range(0, last + 1).map((value) => html("option", { value })),
    );
  const show = (step) => map.update(map.state.layer.timed ? { step } : { step, layer: timedLayer(map.state.layer) });
  let timer = null;
  const play = (on) => {
    clearInterval(timer);
    timer = on ? setInterval(playOn, clamp(8000 / last, 120, 800)) : null;
    $("play").classList.toggle("playing", on);
    $("play").setAttribute("aria-label", on ? "Pause" : "Play");
  };
  const advance = () => {
    show((map.state.step + 1) % (last + 1));
    if (map.state.step === last) play(false);
  };
  const playOn = () => (map.state.layer.timed ? advance() : play(false));
  $("play").addEventListener("click", () => {
    play(timer === null);
    if (timer !== null) advance();
  });
  slider.addEventListener("input", () => {
    play(false);
    show(slider.valueAsNumber);
  });
}

function wireView(map) {
  const { view } = map;
  const buttons = {
    "zoom-in": () => view.zoom(2),
    "zoom-out": () => view.zoom(0.5),
    "zoom-home": () => view.showWhole(),
  };
  for (const [id, act] of Object.entries(buttons)) {
    $(id).addEventListener("click", () => {
      act();
      map.drawAll();
    });
  }
  let before = null;
  listen($("canvases"), view, {
    moved: () => map.moved(),
    choose(point, reach) {
      before = map.state.selected;
      map.select(pick(view, map.state, point, reach));
    },
    undo: () => map.select(before),
    hover: (point) => map.hover(point),
    clear: () => map.select(null),
  });
  const resize = () => {
    const { clientWidth: width, clientHeight: height } = $("canvases");
    if (!width || (width === view.width && height === view.height)) return;
    view.resize(width, height);
    map.drawAll();
  };
  new ResizeObserver(() => requestAnimationFrame(resize)).observe($("canvases"));
}
