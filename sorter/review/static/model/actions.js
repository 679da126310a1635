// Moving photos, confirming them, and undoing that.

import { enlarge } from "./address.js";
import { post } from "./api.js";
import { neighbour, pointAt, tick } from "./choice.js";
import { checkPulse } from "./loading.js";
import { keepPhotos, needPhotos } from "./photos.js";
import { changed, complain, say, state } from "./state.js";
import { keepStep, takeLastStep } from "./steps.js";
import { counted } from "../words.js";

const MOST_NAMED = 2;
let queue = Promise.resolve();

/** One at a time, so that a quick Undo finds the move before it finished. */
function inTurn(action) {
  queue = queue.then(action).catch(complain).then(() => { checkPulse(); });
}

export const confirmPhotos = (ids) => fileAs(ids, null);

/** As one step. With no label, or the one that a photo has, that photo is confirmed. */
export function fileAs(wanted, label) {
  const ids = wanted.filter((id) => !state.busy.has(id));
  if (!ids.length) return;
  // Taken now: the user has decided on what was shown, whatever a refresh brings meanwhile.
  const shown = new Map(ids.map((id) => [id, state.photos.get(id)]));
  const { view } = state;
  const ticked = ids.filter((id) => state.ticked.delete(id));
  for (const id of ids) state.busy.add(id);
  if (ticked.length) state.pointed = null;
  if (ids.length === 1) goOnFrom(ids[0]);
  changed();

  inTurn(async () => {
    try {
      await needPhotos(ids.filter((id) => !shown.get(id)));
      const photos = ids.map((id) => shown.get(id) ?? state.photos.get(id));
      const beliefs = photos.map((photo) => [photo.id, photo.filed_at ?? 0, photo.label ?? ""]);
      const outcome = await post("file", { photos: beliefs, label });
      const done = new Set(outcome.done);
      keepPhotos(outcome.cards);
      for (const id of done) state.settled.add(id);
      const deed = describeDeed(photos.filter((photo) => done.has(photo.id)), label);
      const kind = label ? "move" : "confirming";
      if (outcome.receipt) keepStep({ receipt: outcome.receipt, deed, kind });
      report(deed, outcome.refused);
    } catch (error) {
      if (state.view === view) tick(ticked); // So that they need not be picked again.
      throw error;
    } finally {
      for (const id of ids) state.busy.delete(id);
    }
  });
}

/** On to the next photo, so that each takes one key. */
function goOnFrom(id) {
  const next = neighbour(id, 1);
  if (next === undefined) return;
  if (state.viewing === id) enlarge(next);
  else if (state.pointed === id) pointAt(next);
}

export function undo() {
  inTurn(async () => {
    const step = takeLastStep();
    if (!step) {
      say("There is nothing to undo in this tab.");
      return;
    }
    say("Undoing…");
    const outcome = await post("undo", step.receipt).catch((error) => {
      keepStep(step);
      throw error;
    });
    keepPhotos(outcome.cards);
    for (const id of outcome.done) state.settled.delete(id);
    if (outcome.refused.length) {
      const count = outcome.done.length;
      report(count ? `Undone for ${counted(count, "photo")}.` : "", outcome.refused);
    } else if (outcome.done.length) {
      say(`Undone: ${step.deed}`);
    } else {
      say(`Already undone, by \`sorter undo\` or in another tab: ${step.deed}`);
    }
  });
}

function describeDeed(photos, label) {
  const named = (some) => (some.length === 1 ? some[0].name : counted(some.length, "photo"));
  const moved = photos.filter((photo) => label && photo.label !== label);
  const confirmed = photos.filter((photo) => !label || photo.label === label);
  const parts = [];
  if (moved.length && moved.every((photo) => photo.is_tagged)) {
    parts.push(`Labelled ${named(moved)} as ${label}.`);
  } else if (moved.length) {
    parts.push(`Moved ${named(moved)} to ${label}.`);
  }
  if (confirmed.length) parts.push(`Confirmed ${named(confirmed)}.`);
  return parts.join(" ");
}

function report(deed, refused) {
  const causes = refused.slice(0, MOST_NAMED).map(([id, cause]) => {
    const name = state.photos.get(id)?.name ?? "A photo";
    return `${name} was left alone: ${cause}.`;
  });
  const unnamed = refused.length - MOST_NAMED;
  if (unnamed > 0) causes.push(`${counted(unnamed, "other photo")} too.`);
  say([deed, ...causes].join(" ").trim(), { isTrouble: refused.length > 0 });
}
