// Fetches the list of photos, and keeps it true while the page is open.

import { get, post } from "./api.js";
import { chooseNothing } from "./choice.js";
import { noteJob } from "./jobs.js";
import { keepPhotos, outdatePhotos } from "./photos.js";
import { changed, say, state } from "./state.js";
import { isRanked } from "./views.js";

const PULSE_MS = 2000;
const PULSE_DURING_A_JOB_MS = 300;
const SURVEY_AT_MOST_EVERY_MS = 5000;
let latestRequest = 0;

/** Begins a new list, in which nothing is chosen. */
export async function openView(view) {
  Object.assign(state, { view, isLoading: true, loadError: "", ids: [], held: 0 });
  state.settled.clear();
  chooseNothing();
  await load();
}

/**
 * Brings the list up to date, but for the part that the user has seen. A photo that no longer
 * belongs there keeps its place, so that nothing ever slides under a finger or into a choice.
 */
async function load() {
  const request = ++latestRequest;
  const askedAt = performance.now();
  const { view } = state;
  try {
    const listing = await get("listing", isRanked(view) ? { ...view, show: "all" } : view);
    if (request !== latestRequest) return;
    if (state.listing && state.listing.config_changes !== listing.config_changes) {
      say("The config has changed. Learn shows what that would re-sort.");
    }
    const held = new Set(state.ids.slice(0, state.held));
    state.ids = [...held, ...listing.ids.filter((id) => !held.has(id))];
    state.forecast = new Map(listing.preview?.labels);
    state.listing = listing;
    state.loadError = "";
    outdatePhotos(askedAt);
    keepPhotos(listing.cards, askedAt);
  } catch (error) {
    if (request !== latestRequest) return;
    state.loadError = error.message;
  }
  state.isLoading = false;
  changed();
}

let isChecking = false;
let isAnotherDue = false;

/** Asks whether anything has changed. Calls that come meanwhile share one further check. */
export async function checkPulse() {
  isAnotherDue = isChecking;
  if (isChecking) return;
  isChecking = true;
  const errorBefore = state.connectionError;
  try {
    const { revision, job } = await get("pulse");
    state.connectionError = "";
    noteJob(job);
    const isOutdated = revision !== state.listing?.revision || state.loadError;
    const isResorting = job?.kind === "resort" && job.state === "running";
    if (isOutdated && !state.isLoading && !isResorting) await load();
  } catch (error) {
    state.connectionError = error.message;
  }
  if (state.connectionError !== errorBefore) changed();
  isChecking = false;
  if (isAnotherDue) await checkPulse();
}

let surveyedAt = -Infinity;

/** Has the server look for photos that were dragged or deleted in a file manager. */
async function survey() {
  if (performance.now() < surveyedAt + SURVEY_AT_MOST_EVERY_MS) return;
  surveyedAt = Infinity;
  await post("survey").catch(() => {}); // The pulse tells of a server that does not answer.
  surveyedAt = performance.now();
  await checkPulse();
}

export function keepUpToDate() {
  let checkedAt = -Infinity;
  setInterval(() => {
    const isDue = state.job?.state === "running" || performance.now() > checkedAt + PULSE_MS;
    if (isDue && !document.hidden) {
      checkedAt = performance.now();
      checkPulse();
    }
  }, PULSE_DURING_A_JOB_MS);
  addEventListener("focus", survey);
  survey();
}
