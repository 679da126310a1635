// Asks where photos should go. Nothing moves until a label is clicked, or Enter is pressed on it.

import { fileAs } from "../model/actions.js";
import { keyOf, labels, labelWithKey, onlyOtherLabel } from "../model/labels.js";
import { state } from "../model/state.js";
import { counted } from "../words.js";
import { $, button, element, labelTag } from "./dom.js";

const picker = $("#picker");
const input = picker.querySelector("input");
const options = picker.querySelector(".options");
let ids = []; // Fixed as it opens.

export function moveCaption(photos) {
  const verb = photos.every((id) => state.photos.get(id)?.is_tagged) ? "Label as" : "Move to";
  const label = onlyOtherLabel(photos);
  return label ? `${verb} ${label}` : `${verb}…`;
}

/** Moves them at once if there is only one place to go. */
export function offerMove(photos) {
  const label = onlyOtherLabel(photos);
  if (label) {
    fileAs(photos, label);
  } else if (photos.length) {
    ids = photos;
    const name = ids.length === 1 && state.photos.get(ids[0])?.name;
    $("#picker-title").textContent = `Where should ${name || counted(ids.length, "photo")} go?`;
    input.value = "";
    drawOptions();
    picker.showModal();
    // On a touch screen, the keyboard would cover the labels.
    if (matchMedia("(pointer: coarse)").matches) $("#picker .buttons button").focus();
  }
}

function pick(label) {
  picker.close();
  fileAs(ids, label);
}

function drawOptions() {
  const typed = input.value.trim().toLowerCase();
  const fitting = labels().filter((label) => label.toLowerCase().includes(typed));
  options.replaceChildren(...fitting.map((label) => {
    const option = button(labelTag(label), () => pick(label));
    if (keyOf(label)) option.append(element("kbd", {}, keyOf(label)));
    return option;
  }));
  if (!fitting.length) options.append(element("p", {}, "No label has that in its name."));
}

input.oninput = drawOptions;
picker.onkeydown = (event) => {
  const stops = [input, ...options.querySelectorAll("button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const numbered = !input.value && !event.repeat && labelWithKey(event.key);
  if (step) stops[stops.indexOf(event.target) + step]?.focus();
  else if (numbered) pick(numbered);
  else if (event.key === "Enter" && event.target === input && input.value.trim()) stops[1]?.click();
  else return;
  event.preventDefault();
  event.stopPropagation(); // The picker may have closed, and the page would take the key too.
};
