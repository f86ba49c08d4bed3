// The panel beside the map: what is known about whatever is selected.

import { data } from "./data.js";
import { aboutContradiction, aboutNamed, aboutSurvey, datesOfRoad } from "./dates.js";
import { html, own, pairs, range } from "./dom.js";
import { aboutJourney, journeyFrom } from "./journey.js";
import { titleOf } from "./selection.js";
import { spreadAlong, spreadNear, spreadTo } from "./spread.js";
import { table, textColumn } from "./table.js";
import { brief, dateOf, kilometres, nameOf, periodEnd, year } from "./words.js";

export function details(map, width) {
  const { selected } = map.state;
  const about = {
    road: aboutRoad,
    site: aboutSite,
    evidence: aboutEvidence,
    repair: aboutRepair,
    named: aboutNamed,
    survey: aboutSurvey,
    contradiction: aboutContradiction,
    journey: aboutJourney,
  }[selected.kind];
  const close = html(
    "button",
    { class: "close", "aria-label": "Clear the selection", click: () => map.select(null) },
    "×",
  );
  return [close, html("h3", { tabindex: -1 }, own(titleOf(selected))), about(map, selected, width)];
}

const part = (name, question, ...body) => html("div", { class: name }, html("h4", {}, question), body);
const spreadPart = (body) => part("spread", data.layers.p.question, body);

function aboutRoad(map, { row: line }, width) {
  const { roads } = data;
  const facts = pairs([
    ["Name", !data.named && roads.name?.[line]],
    ["Source feature", roads.road[line]],
    ["Length", kilometres(roads.metres[line] / 1000)],
    ["Cost", roads.cost[line] !== 1 && brief(roads.cost[line])],
    ["Known to be built", year(roads.built[line])],
  ]);
  const spread = spreadPart(spreadAlong(map, line, width));
  if (!data.dates) return [facts, spread];
  const dates = datesOfRoad(map, line, width);
  if (!map.state.layer.spread) return [html("div", { class: "dates" }, dates), facts, spread];
  return [spread, part("dates", Object.values(data.layers)[0].question, dates), facts];
}

function aboutSite(map, { row }) {
  const { sites } = data;
  const facts = pairs([
    ["Id", sites.id[row] !== nameOf(sites, row) && sites.id[row]],
    [sites.rows[row].length > 1 ? "Earliest date" : "Date", dateOf(sites, row)],
    ["Period ending", periodEnd(sites.period[row])],
    ["Last rank", sites.rank[row]],
    ["Link to the road", kilometres(sites.link_km[row])],
  ]);
  return [facts, journeyFrom(map, row), spreadPart(spreadTo(map, row))];
}

function aboutEvidence(map, { row }, width) {
  const { evidence } = data;
  const isHere = (other) =>
    other !== row && evidence.x[other] === evidence.x[row] && evidence.y[other] === evidence.y[row];
  const here = range(0, evidence.x.length).filter((other) => evidence.placed[other] && isHere(other));
  const columns = [
    textColumn("Item", "", null, (other) => map.link({ kind: "evidence", row: other })),
    textColumn("Date", "", (other) => dateOf(evidence, other)),
  ];
  return [
    pairs([
      ["Evidence id", evidence.id[row]],
      ["Date", dateOf(evidence, row)],
      ["Kind", evidence.kind?.[row]],
      ["In the dating", evidence.dating?.[row]],
    ]),
    evidence.reason && spreadPart(spreadNear(row, width)),
    here.length > 0 && [html("h5", {}, "Also found here"), table(columns, here)],
  ];
}

function aboutRepair(_map, { row }) {
  const { note, road, length_km: km } = data.repairs;
  return pairs([
    ["Source feature", road[row]],
    ["Length", kilometres(km[row])],
    ["Note", note[row]],
  ]);
}
