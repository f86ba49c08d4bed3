// Starts the page.

import { load } from "./data.js";
import { $, fill, html } from "./dom.js";
import { RoadMap } from "./map.js";
import { drawEvidenceCurves, drawTables } from "./sections.js";

async function copyMethods() {
  getSelection().selectAllChildren($("methods-text"));
  const copied = await navigator.clipboard?.writeText($("methods-text").textContent).then(() => true, () => false);
  fill($("copy"), copied ? "Copied" : "Selected: now copy it");
}

async function start() {
  const sections = [...document.querySelectorAll("section")].slice(1);
  fill(document.querySelector("nav"), sections.map(({ id, firstElementChild: heading }) => html("a", { href: `#${id}` }, heading.textContent)));
  $("copy").addEventListener("click", copyMethods);
  await load($("data").textContent);
  const map = new RoadMap();
  if ($("evidence-curves")) drawEvidenceCurves(map);
  drawTables(map);
  document.body.classList.add("ready");
}

start().catch((error) => {
  $("failure").hidden = false;
  throw error;
});
