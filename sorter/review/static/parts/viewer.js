// The larger view. A picture is only ever shown under its own name.

import { enlarge, leaveViewer } from "../model/address.js";
import { largePicture, whyNoPicture } from "../model/api.js";
import { neighbour } from "../model/choice.js";
import { wantPhotos } from "../model/photos.js";
import { changed, state } from "../model/state.js";
import { counted, number, sentence } from "../words.js";
import { checkedAs } from "./card.js";
import { $, element, labelTag, redraw } from "./dom.js";
import { focusCard } from "./grid.js";

const viewer = $("#viewer");
const stage = viewer.querySelector(".stage");
let staged = null; // The photo that the stage is showing or loading.

export function stepViewer(places) {
  const id = neighbour(state.viewing, places);
  if (id !== undefined) enlarge(id);
}

export function drawViewer() {
  const id = state.viewing;
  if (id !== staged) setStage(id);
  if (id === null) {
    if (viewer.open) close();
    return;
  }
  if (!viewer.open) open();
  const index = state.ids.indexOf(id);
  const photo = state.photos.get(id);
  state.held = Math.max(state.held, index + 1);
  wantPhotos([id, ...state.ids.slice(index + 1, index + 3)]);
  const position = index < 0 ? "" : `${number(index + 1)} of ${number(state.ids.length)}`;
  redraw(viewer.querySelector(".about"), [photo, position], () => about(photo, position));
  $("#previous").ariaDisabled = String(neighbour(id, -1) === undefined);
  $("#next").ariaDisabled = String(neighbour(id, 1) === undefined);
}

// All outside a modal dialog is out of reach, so the dock comes along.
function open() {
  viewer.append($("#dock"));
  viewer.showModal();
  viewer.focus();
}

function close() {
  viewer.close();
  viewer.before($("#dock"));
  focusCard(state.pointed);
}

async function setStage(id) {
  staged = id;
  state.viewed = null;
  const waiting = element("div", { className: "notice loading" },
    element("div", { className: "spinner" }),
    "Loading…");
  stage.replaceChildren(waiting);
  if (id === null) return;
  const content = await pictureOrCause(id);
  if (!waiting.isConnected) return; // The user has gone on.
  stage.replaceChildren(content);
  state.viewed = id;
  changed();
  const next = neighbour(id, 1);
  if (next !== undefined) new Image().src = largePicture(next); // The server then has it ready.
}

async function pictureOrCause(id) {
  const picture = element("img", { alt: "The photo, enlarged", src: largePicture(id) });
  try {
    await picture.decode();
    return picture;
  } catch {
    return element("div", { className: "notice failure", role: "alert" },
      element("h2", {}, "This photo cannot be shown"),
      sentence(await whyNoPicture(largePicture(id))));
  }
}

function about(photo, position) {
  if (!photo?.name) return [];
  const facts = [
    photo.is_checked && checkedAs(photo),
    `deviation ${photo.deviation.toFixed(3)}`,
    photo.date,
    photo.is_video && "a frame of a video",
    photo.companions > 0 && counted(photo.companions, "companion"),
    position,
  ];
  return [
    element("h2", { className: "name" }, photo.name),
    element("p", {}, labelTag(photo.label), ` · ${facts.filter(Boolean).join(" · ")}`),
    element("code", {}, photo.path),
  ];
}

$("#previous").onclick = () => stepViewer(-1);
$("#next").onclick = () => stepViewer(1);
$("#close").onclick = leaveViewer;
viewer.onclose = () => {
  if (!viewer.open) leaveViewer(); // The browser closed it, as for a phone's back gesture.
};
