// Which photos an action would apply to. Only the user ever chooses one.
//
// `ticked` holds those picked by click, tap or Space. `pointed` is the one that the arrow keys are
// on, for as long as it is on the screen. `cursor` is only where the next arrow or range starts.

import { changed, say, state } from "./state.js";
import { number } from "../words.js";

const MOST_TICKED = 5000; // As many as the server takes in one step.

export function chosen() {
  if (state.viewing !== null) return state.viewed === state.viewing ? [state.viewing] : [];
  if (state.ticked.size) return [...state.ticked];
  return state.pointed === null ? [] : [state.pointed];
}

/** The photo so many places further on. Undefined past either end. */
export function neighbour(id, places) {
  const index = state.ids.indexOf(id);
  return index < 0 ? undefined : state.ids[index + places];
}

export function pointAt(id) {
  state.pointed = state.cursor = id;
  changed();
}

export function stopPointing() {
  state.pointed = null;
  changed();
}

export function toggle(id) {
  state.cursor = id;
  if (!state.ticked.delete(id)) tick([id]);
  changed();
}

/** Ticks all from the cursor to this photo. */
export function tickUpTo(id) {
  const end = state.ids.indexOf(id);
  const start = state.cursor === null ? end : state.ids.indexOf(state.cursor);
  tick(state.ids.slice(Math.min(start, end), Math.max(start, end) + 1));
  state.cursor = id;
}

export function tick(ids) {
  const all = new Set([...state.ticked, ...ids]);
  if (all.size > MOST_TICKED) {
    say(`At most ${number(MOST_TICKED)} photos can be chosen at once.`, { isTrouble: true });
    return;
  }
  state.ticked = all;
  changed();
}

export function chooseNothing() {
  state.ticked.clear();
  state.cursor = null;
  stopPointing();
}
