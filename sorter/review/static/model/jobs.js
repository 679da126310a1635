// Long work on the server: learning, re-sorting and indexing.
//
// `state.jobDialog` is null, { showsJob }, { kind, megabytes } while a download awaits the user's
// consent, or { error }.

import { goTo } from "./address.js";
import { post } from "./api.js";
import { openView } from "./loading.js";
import { changed, say, state } from "./state.js";
import { keepStep } from "./steps.js";
import { recall, remember } from "./stored.js";
import { counted, sum } from "../words.js";

const FOLLOWED = "followed job"; // The one that this tab started, until it has seen it end.

export const changeCount = (result) => sum((result.changes ?? []).map((it) => it.count));

export function showJobDialog(dialog) {
  state.jobDialog = dialog;
  changed();
}

export async function startJob(kind, order = {}) {
  if (state.job?.state === "running") {
    showJobDialog({ showsJob: true });
    return;
  }
  try {
    const { job, megabytes } = await post(kind, order);
    if (megabytes) {
      showJobDialog({ kind, megabytes });
      return;
    }
    remember(FOLLOWED, job.number);
    Object.assign(state, { job: null, message: null, hasUnseenResult: false });
    showJobDialog({ showsJob: true });
    noteJob(job);
  } catch (error) {
    showJobDialog({ error: error.message });
  }
}

/** The Learn button is also the way back to a job whose dialog was hidden. */
export function learnOrShowJob() {
  if (state.hasUnseenResult) showJobDialog({ showsJob: true });
  else startJob("learn");
  state.hasUnseenResult = false;
}

export const stopJob = () => post("stop", { job: state.job.number });

export function noteJob(job) {
  const isOvertaken = !job || (state.job && job.number < state.job.number);
  if (isOvertaken || JSON.stringify(job) === JSON.stringify(state.job)) return;
  state.job = job;
  if (job.state !== "running" && job.number === recall(FOLLOWED, null)) {
    remember(FOLLOWED, null);
    conclude(job);
  }
  changed();
}

function conclude({ kind, state: ending, result }) {
  const isWatched = state.jobDialog !== null;
  if (kind === "resort") {
    const deed = `Re-sorted ${counted(changeCount(result), "photo")}.`;
    if (result.receipt) keepStep({ receipt: result.receipt, deed, kind: "re-sort" });
    if (ending !== "failed") say(deed);
    if (state.view.preview) goTo({});
    else if (isWatched) openView(state.view);
  }
  if (kind === "index") {
    if (ending === "done" && !result.skipped.count) state.jobDialog = null;
    if (state.view.words || state.view.like) openView(state.view);
  }
  // A dialog that opened by itself would catch keys that were meant for photos.
  const hasMoreToTell = kind === "learn" || ending === "failed" || result.skipped?.count > 0;
  state.hasUnseenResult = !isWatched && hasMoreToTell;
  if (state.hasUnseenResult) say("The work has ended. “See the result” is at the top of the page.");
}
