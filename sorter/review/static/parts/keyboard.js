// What each key does.

import { confirmPhotos, fileAs, undo } from "../model/actions.js";
import { enlarge, leaveViewer } from "../model/address.js";
import {
  chooseNothing, chosen, neighbour, pointAt, tick, tickUpTo, toggle,
} from "../model/choice.js";
import { learnOrShowJob } from "../model/jobs.js";
import { labelWithKey } from "../model/labels.js";
import { say, state } from "../model/state.js";
import { showMoreLikeChosen } from "./dock.js";
import { $ } from "./dom.js";
import { idsOnScreen, measure } from "./grid.js";
import { offerMove } from "./picker.js";
import { stepViewer } from "./viewer.js";

const isViewing = () => state.viewing !== null;

function withChosen(action) {
  const ids = chosen();
  if (ids.length) action(ids);
  else if (!isViewing()) say("Nothing is chosen. Click a photo, or press an arrow key.");
}

const ANYWHERE = new Map(Object.entries({
  y: () => withChosen(confirmPhotos),
  m: () => withChosen(offerMove),
  s: () => withChosen(showMoreLikeChosen),
  u: undo,
  l: learnOrShowJob,
  "?": () => $("#keys").showModal(),
  escape: () => (isViewing() ? leaveViewer() : chooseNothing()),
}));

const IN_THE_GRID = new Map(Object.entries({
  a: () => tick(idsOnScreen().filter((id) => !state.settled.has(id))),
  "/": () => $("#search input").select(),
}));

function onArrow(event) {
  const row = isViewing() ? 1 : measure().columns;
  const places = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -row, ArrowDown: row }[event.key];
  if (isViewing()) {
    stepViewer(places);
    return;
  }
  const goesOn = state.pointed !== null || idsOnScreen(0.2).includes(state.cursor);
  const first = idsOnScreen()[0] ?? idsOnScreen(0)[0] ?? state.ids[0];
  const id = goesOn ? neighbour(state.cursor, places) ?? state.cursor : first;
  if (id === undefined) return;
  if (event.shiftKey && goesOn) tickUpTo(id);
  pointAt(id);
}

/** Undefined for a key that is not ours. */
function actionFor(event) {
  const key = event.key.toLowerCase();
  const label = labelWithKey(key);
  if (label) return () => withChosen((ids) => fileAs(ids, label));
  if (ANYWHERE.has(key) || isViewing()) return ANYWHERE.get(key);
  // Enter and Space belong to a button that has the focus.
  const focused = event.target === document.body ? state.pointed : Number(event.target.dataset.id);
  if (focused && key === "enter") return () => enlarge(focused);
  if (focused && key === " ") return () => toggle(focused);
  return IN_THE_GRID.get(key);
}

function onKey(event) {
  if (event.repeat && event.key === "Enter") event.preventDefault(); // It would click on and on.
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select") || $("dialog.sheet[open]")) return;
  if (event.key.startsWith("Arrow")) {
    event.preventDefault();
    onArrow(event);
    return;
  }
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // A key that is held down must not work through the list.
}

export function listenToKeys() {
  addEventListener("keydown", onKey);
}
