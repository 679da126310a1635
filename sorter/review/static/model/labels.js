// The labels: their order, their keys and their colours.

import { state } from "./state.js";

const NUMBER_KEYS = 9;
const FIRST_HUE = 336;
const GOLDEN_ANGLE = 137; // Keeps any number of hues well apart.
const GREY = "#6f8ba3";

/** Each is followed by its subcategories. The catch-all is last. */
export function labels() {
  const all = state.listing?.labels ?? [];
  const parentOf = (label) => label.split("/").slice(0, -1).join("/");
  const below = (parent) => all
    .filter((label) => parentOf(label) === parent)
    .flatMap((label) => [label, ...below(label)]);
  return below("");
}

/** Empty if it has none. The catch-all is needed often, so past the ninth place it has 0. */
export function keyOf(label) {
  const all = labels();
  const index = all.indexOf(label);
  if (index < 0) return "";
  if (index < NUMBER_KEYS) return String(index + 1);
  return index === all.length - 1 ? "0" : "";
}

export const labelWithKey = (key) => labels().find((label) => keyOf(label) === key);

/** Where these photos can go, if that is just one label. */
export function onlyOtherLabel(ids) {
  const theirs = new Set(ids.map((id) => state.photos.get(id)?.label));
  const others = labels().filter((label) => !theirs.has(label));
  return theirs.size === 1 && others.length === 1 ? others[0] : null;
}

export function colourOf(label) {
  const index = labels().slice(0, -1).indexOf(label);
  return index < 0 ? GREY : `hsl(${FIRST_HUE + index * GOLDEN_ANGLE} 62% 55%)`;
}
