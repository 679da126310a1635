// All that the page knows. A photo is always named by its id, never by its place in the list.
// Whoever changes something calls `changed`, and the whole page is then drawn from it.

import { sentence } from "../words.js";

export const state = {
  // What is shown.
  view: {}, // The filters and the search, as the address has them.
  listing: null, // The server's last answer for that view: counts, labels, problems.
  isLoading: true, // The listing is still that of the view before.
  loadError: "",
  ids: [], // The photos in the grid, in order.
  held: 0, // So many of the first ids have been seen or chosen. No refresh shifts those.
  photos: new Map(), // By id, the details of those that have been fetched.
  forecast: new Map(), // By id, the label that a re-sort would give, while that is previewed.

  // What is chosen. See choice.js.
  ticked: new Set(),
  pointed: null,
  cursor: null,
  viewing: null, // The photo in the larger view.
  viewed: null, // The photo whose picture, or failure, the larger view really shows.

  // What has been done.
  busy: new Set(), // Photos whose move is on its way.
  settled: new Set(), // Photos that were moved or confirmed since this view was opened.
  steps: [], // What can be undone, oldest first.
  message: null,
  job: null, // The server's latest long piece of work.
  jobDialog: null,
  hasUnseenResult: false,
  connectionError: "",
};

const listeners = [];
let isDue = false;

export function onChange(listener) {
  listeners.push(listener);
}

/** Draws before the next click or key is handled, and once however often it is called. */
export function changed() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    for (const listener of listeners) listener();
  });
}

export function say(text, { isTrouble = false } = {}) {
  state.message = { text, isTrouble };
  changed();
}

export function complain(error) {
  say(sentence(error.message), { isTrouble: true });
}
