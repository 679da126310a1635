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
  try {
    if (state.job?.state !== "running") {
      const { job, megabytes } = await post(kind, order);
      if (megabytes) {
        showJobDialog({ kind, megabytes });
        return;
      }
      remember(FOLLOWED, job.number);
      state.job = null;
      state.jobDialog = { showsJob: true };
      noteJob(job);
    } else {
      showJobDialog({ showsJob: true });
    }
  } catch (error) {
    showJobDialog({ error: error.message });
  }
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
    if (result.receipt) keepStep(result.receipt, deed);
    if (ending !== "failed") say(deed);
    if (state.view.preview) goTo({});
    else if (isWatched) openView(state.view);
  }
  if (kind === "index") {
    if (ending === "done" && !result.skipped.count) state.jobDialog = null;
    if (state.view.words || state.view.like) openView(state.view);
  }
  // A dialog that opened by itself would catch keys that were meant for photos.
  if (!isWatched && ending === "failed") say(`That did not work: ${result.error}`, { isTrouble: true });
  if (!isWatched && kind === "learn" && ending === "done") {
    say(`${result.learned} ${counted(changeCount(result), "photo")} would change: press Learn.`);
  }
}
