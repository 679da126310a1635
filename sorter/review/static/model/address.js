// The address holds the view and the enlarged photo, so that Reload, Back and Forward work.

import { pointAt } from "./choice.js";
import { openView } from "./loading.js";
import { changed, state } from "./state.js";

const VIEW_KEYS = [
  "show", "label", "folder", "dates", "since", "until", "words", "like", "preview",
];
const FROM_THE_GRID = "enlarged from the grid";
let isGoingBack = false;

function addressOf(view, photo) {
  const parts = new URLSearchParams();
  for (const key of VIEW_KEYS.filter((key) => view[key])) parts.set(key, view[key]);
  if (photo) parts.set("photo", photo);
  return `#${parts}`;
}

/** The same for views that show the same. */
export const nameOf = (view) => addressOf(view);

async function readAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const view = Object.fromEntries([...parts].filter(([key]) => VIEW_KEYS.includes(key)));
  const wasViewing = state.viewing;
  isGoingBack = false;
  state.viewing = Number(parts.get("photo")) || null;
  changed();
  if (!state.listing || nameOf(view) !== nameOf(state.view)) {
    await openView(view);
  } else if (state.viewing === null && state.ids.includes(wasViewing)) {
    pointAt(wasViewing);
  }
}

export function followAddress() {
  history.scrollRestoration = "manual"; // The grid finds its place by photo, and not by pixel.
  addEventListener("popstate", readAddress);
  return readAddress();
}

export function goTo(view) {
  history.pushState(null, "", addressOf(view));
  return readAddress();
}

/** Filters do not pile up in the history, as a date is changed digit by digit. */
export function filterBy(changes) {
  history.replaceState(null, "", addressOf({ ...state.view, ...changes }));
  return readAddress();
}

export function enlarge(id) {
  const address = addressOf(state.view, id);
  if (state.viewing === null) history.pushState(FROM_THE_GRID, "", address);
  else history.replaceState(history.state, "", address);
  state.viewing = id;
  changed();
}

export function leaveViewer() {
  if (state.viewing === null || isGoingBack) return; // Going back twice would leave the page.
  if (history.state === FROM_THE_GRID) {
    isGoingBack = true;
    history.back();
  } else {
    filterBy({});
  }
}
