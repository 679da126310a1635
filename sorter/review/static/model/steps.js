// This tab's history of what can be undone. It outlasts a reload.

import { changed, state } from "./state.js";
import { recall, remember } from "./stored.js";

const MOST_KEPT = 500;

state.steps = recall("steps", []);

function setSteps(steps) {
  state.steps = steps;
  remember("steps", steps);
  changed();
}

/** A step has a `receipt` for the server, and for the user a `deed` and a `kind`. */
export function keepStep(step) {
  setSteps([...state.steps, step].slice(-MOST_KEPT));
}

export function takeLastStep() {
  const step = state.steps.at(-1);
  setSteps(state.steps.slice(0, -1));
  return step;
}
