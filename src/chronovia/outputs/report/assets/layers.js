// What the roads can be coloured by.

import { identity } from "./chart.js";
import { RAMPS } from "./colours.js";
import { data } from "./data.js";
import { largest } from "./dom.js";
import { fixed, periodEnd, reachedIn, whole } from "./words.js";

// A layer's `level(line, step)` is a place on its ramp, from 0 to 1, or else one of these:
export const NOT_INFORMED = -2;
export const OFF_RAMP = -1;

export function makeLayers() {
  const { roads, values } = data;
  const steps = data.shown.length;
  const stress = data.summary.ensemble?.stress_test ? " (stress test)" : "";

  /** A road that the model leaves out is still coloured where some draws use it. */
  const ofValues = (matrix, top, warp = identity) => ({
    level(line, step) {
      const value = matrix[line * steps + step];
      return value || roads.informed[line] ? warp(value / top) : NOT_INFORMED;
    },
    text: (line, step) => fixed(matrix[line * steps + step]),
  });
  const ofProbability = (matrix) => ({ ...ofValues(matrix, whole()), ramp: RAMPS.probability, ticks: ["0", "0.5", "1"] });
  const ofSpread = (matrix, warp, middle) => {
    const top = Math.max(1, largest(matrix));
    const ticks = [0, middle, 1].map((share) => String(Number(((share * top) / whole()).toPrecision(2))));
    return { ...ofValues(matrix, top, warp), ramp: RAMPS.spread, ticks };
  };
  const ofYears = (years) => {
    const period = new Map(data.boundaries.map((end, index) => [end, index]));
    const last = data.boundaries.length - 1;
    return {
      level(line, step) {
        const reached = period.get(years[line]);
        if (reached <= data.shown[step]) return 1 - reached / (last || 1);
        return roads.informed[line] ? OFF_RAMP : NOT_INFORMED;
      },
      text: (line) => reachedIn(years[line]),
      ramp: RAMPS.years,
      reversed: true,
      ticks: last % 2 ? [periodEnd(0), periodEnd(last)] : [0, last / 2, last].map(periodEnd),
      offRamp: "not by then",
    };
  };

  const layers = {
    p: {
      name: "Activation",
      unit: "Probability of having been in use",
      about: "The darker and thicker a road, the likelier it is to have been in use by the end of the period.",
      ...ofProbability(values.p),
    },
    active_by: {
      name: "Active by",
      unit: "Probability first reaches 0.5 by",
      about: "Each road is coloured by the period in which its probability first reaches 0.5. The darker, the earlier.",
      ...ofYears(roads.active_by),
    },
  };
  if (values.mse) {
    layers.mse = {
      name: "Sensitivity",
      unit: "Mean squared change",
      about: "The darker a road, the more its probability changes when sites are dated one period earlier at random.",
      ...ofSpread(values.mse, Math.sqrt, 0.25),
    };
  }
  if (data.stability) {
    layers.stability = {
      ...layers.p,
      name: "Stability",
      about: "The larger a site’s ring, the more the map changes, over all periods, when that site is left out.",
    };
  }
  if (values.mean) {
    layers.mean = {
      name: `Ensemble mean${stress}`,
      unit: `Mean probability${stress}`,
      about: "The darker a road, the higher its probability on average over the ensemble’s draws.",
      ...ofProbability(values.mean),
    };
    layers.sd = {
      name: `Ensemble spread${stress}`,
      unit: `Standard deviation${stress}`,
      about: "The darker a road, the more its probability differs between the ensemble’s draws.",
      ...ofSpread(values.sd, identity, 0.5),
    };
    for (const percent of [10, 50, 90]) {
      layers[`reaches_${percent}`] = {
        name: `Ensemble reaches ${percent / 100}${stress}`,
        unit: `Mean first reaches ${percent / 100} by`,
        about: `Each road is coloured by the period in which the ensemble’s mean first reaches ${percent / 100}.`,
        ...ofYears(roads[`reaches_${percent}`]),
      };
    }
  }
  return layers;
}
