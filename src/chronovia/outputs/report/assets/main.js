// Starts the page.

import { wireControls } from "./controls.js";
import { load } from "./data.js";
import { $, fill, html } from "./dom.js";
import { RoadMap } from "./map.js";
import { SECTIONS } from "./sections.js";

async function copyMethods() {
  getSelection().selectAllChildren($("methods-text"));
  const copied = await navigator.clipboard?.writeText($("methods-text").innerText).then(
    () => true,
    () => false,
  );
  fill($("copy"), copied ? "Copied" : "Selected: now copy it");
}

/** A link to a section. It leaves the address alone, since that holds the view of the map. */
function sectionLink(section, map) {
  const click = (event) => {
    event.preventDefault();
    map.address.leave();
    section.scrollIntoView();
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
  };
  return html("a", { href: `#${section.id}`, click }, section.dataset.name);
}

async function start() {
  $("copy").addEventListener("click", copyMethods);
  await load($("data").textContent);
  const map = new RoadMap();
  wireControls(map);
  map.address.restore();
  fill(
    document.querySelector("nav"),
    [...document.querySelectorAll("section[data-name]")].map((section) => sectionLink(section, map)),
  );
  for (const [id, draw] of Object.entries(SECTIONS)) if ($(id)) draw(map);
  document.body.classList.add("ready");
}

start().catch((error) => {
  $("failure").hidden = false;
  throw error;
});
