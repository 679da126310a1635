// The bar at the bottom: what happened last, Undo, and what can be done with the chosen photos.

import { confirmPhotos, undo } from "../model/actions.js";
import { goTo } from "../model/address.js";
import { chooseNothing, chosen } from "../model/choice.js";
import { state } from "../model/state.js";
import { number } from "../words.js";
import { $, setText } from "./dom.js";
import { idsOnScreen } from "./grid.js";
import { moveCaption, offerMove } from "./picker.js";

export function showMoreLikeChosen() {
  const ids = chosen();
  if (ids.length === 1) goTo({ like: String(ids[0]) });
}

export function drawDock() {
  const lastStep = state.steps.at(-1);
  const message = state.message ?? { text: lastStep?.deed ?? "", isTrouble: false };
  setText($("#message"), message.text);
  $("#message").classList.toggle("trouble", message.isTrouble);
  $("#undo").hidden = !lastStep;
  if (lastStep) {
    setText($("#undo"), `Undo ${lastStep.kind}`);
    $("#undo").title = lastStep.deed;
  }

  const isViewing = state.viewing !== null;
  const ids = isViewing ? [state.viewing] : chosen();
  $("#choice").hidden = !ids.length;
  $("#hints").hidden = ids.length > 0 || !state.ids.length;
  $("#dock").classList.toggle("idle", !ids.length && !lastStep && !message.text);
  if (!ids.length) return;

  $("#chosen").hidden = $("#clear").hidden = isViewing;
  $("#like").hidden = ids.length > 1;
  setText($("#chosen"), describeChoice(ids));
  setText($("#confirm"), ids.length > 1 ? "✓ These are right" : "✓ This is right");
  setText($("#move"), moveCaption(ids));
  const isReady = chosen().length > 0 && !ids.every((id) => state.busy.has(id));
  // Not `disabled`, which would drop the keyboard's focus each time that a picture loads.
  for (const action of ["#like", "#confirm", "#move"]) $(action).ariaDisabled = String(!isReady);
}

function describeChoice(ids) {
  if (!state.ticked.size) return state.photos.get(ids[0])?.name ?? "1 chosen";
  const onScreen = idsOnScreen(0.1).filter((id) => state.ticked.has(id)).length;
  const unseen = ids.length - onScreen;
  return `${number(ids.length)} chosen${unseen ? ` (${number(unseen)} off screen)` : ""}`;
}

$("#undo").onclick = undo;
$("#clear").onclick = chooseNothing;
$("#like").onclick = showMoreLikeChosen;
$("#confirm").onclick = () => confirmPhotos(chosen());
$("#move").onclick = () => offerMove(chosen());
$("#show-keys").onclick = () => $("#keys").showModal();
