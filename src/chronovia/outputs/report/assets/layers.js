// Reads the layers that layers.py made, and lists what can be laid over them.

import { data } from "./data.js";
import { closingOf, dateTip } from "./dates.js";
import { present } from "./dom.js";
import { fixed, overTime, rough } from "./words.js";

/** The index of the style in which a layer draws a line. */
export const classOf = ({ classes, timed }, line, step) => classes[timed ? line * data.shown.length + step : line];

/** The period whose sites and evidence the map shows. A layer that holds for all years shows them all. */
export const periodOf = ({ layer, step }) => (layer.timed ? data.shown[step] : data.boundaries.length - 1);

/** The layer that the slider shows: this one, or else the first on the same question that changes with time. */
export const timedLayer = (layer) =>
  [layer, ...Object.values(data.layers)].find(({ timed, question }) => timed && question === layer.question);

export function roadTip({ layer, step }, line) {
  const index = classOf(layer, line, step);
  if (index < layer.onScale && layer.shows)
    return (layer.spread ? fixed : rough)(overTime(data.values[layer.shows], line)[step]);
  if (layer.key === "closing") return closingOf(line);
  return layer.spread ? layer.styles[index].label : dateTip(line);
}

/** The overlays that this result has something for, and whether each is `on` when the page opens. */
export const offeredOverlays = () =>
  [
    { name: "sites", label: "Sites", on: true },
    data.evidence && { name: "evidence", label: "Evidence", on: data.evidence.x.length <= 300 },
    data.contradictions && { name: "contradictions", label: "Contradictions", on: false },
    data.waterways.x.length > 0 && { name: "waterways", label: "Waterways", on: true },
    data.mended.x.length > 0 && { name: "repairs", label: "Repairs", on: false },
    data.repairs.kind.filter((kind) => kind === "component").length > 1 && {
      name: "components",
      label: "Components",
      on: false,
    },
  ].filter(present);
