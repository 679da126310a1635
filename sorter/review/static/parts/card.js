// One photo in the grid.

import { confirmPhotos } from "../model/actions.js";
import { enlarge } from "../model/address.js";
import { smallPicture } from "../model/api.js";
import { stopPointing, tickUpTo, toggle } from "../model/choice.js";
import { labels } from "../model/labels.js";
import { state } from "../model/state.js";
import { counted, sentence } from "../words.js";
import { button, element, labelTag, redraw } from "./dom.js";
import { moveCaption, offerMove } from "./picker.js";

export function makeCard(id) {
  const picture = element("img", { alt: "", draggable: false, decoding: "async" });
  const tick = element("button", { className: "tick", type: "button", role: "checkbox" });
  const card = element("li", { className: "card" },
    element("div", { className: "frame" },
      picture,
      element("div", { className: "badges" }),
      tick,
      button("", () => enlarge(id), "enlarge")),
    element("div", { className: "about" }));
  card.dataset.id = id;
  picture.onload = picture.onerror = (event) => {
    card.classList.toggle("unreadable", event.type === "error");
  };
  card.onclick = (event) => {
    if (event.target.closest("button:not(.tick)")) return;
    if (event.detail > 0) stopPointing(); // The pointer takes over from the arrow keys.
    if (event.shiftKey) tickUpTo(id);
    else toggle(id);
  };
  card.ondblclick = (event) => {
    if (!event.target.closest("button")) enlarge(id);
  };
  return card;
}

export function removeCard(card) {
  card.querySelector("img").removeAttribute("src"); // Gives up a picture that has yet to come.
  card.remove();
}

/** Tab stops at only one card of the grid, and at its buttons. */
export function drawCard(card, id, { isTabStop }) {
  const photo = state.photos.get(id);
  const isTicked = state.ticked.has(id);
  card.classList.toggle("ticked", isTicked);
  card.classList.toggle("pointed", state.pointed === id);
  card.classList.toggle("busy", state.busy.has(id));
  card.classList.toggle("settled", state.settled.has(id));
  card.classList.toggle("absent", Boolean(photo?.absence));
  card.querySelector(".tick").ariaChecked = String(isTicked);
  if (photo) drawPhoto(card, photo);
  for (const stop of [card, ...card.querySelectorAll("button")]) stop.tabIndex = isTabStop ? 0 : -1;
}

function drawPhoto(card, photo) {
  const name = photo.name ?? "A photo";
  const picture = card.querySelector("img");
  if (photo.absence) picture.removeAttribute("src");
  else if (!picture.hasAttribute("src")) picture.src = smallPicture(photo.id);

  const ticked = state.ticked.has(photo.id) && "chosen";
  card.ariaLabel = [name, photo.label, photo.absence, ticked].filter(Boolean).join(", ");
  card.querySelector(".tick").ariaLabel = `Choose ${name}`;
  card.querySelector(".enlarge").ariaLabel = `Enlarge ${name}`;

  const becomes = !photo.is_checked && state.forecast.get(photo.id);
  const facts = [photo, becomes, state.settled.has(photo.id), labels()];
  redraw(card.querySelector(".badges"), facts, () => badges(photo, becomes));
  redraw(card.querySelector(".about"), facts, () => [...details(photo), lastRow(photo)]);
}

function badges(photo, becomes) {
  const { companions } = photo;
  const badge = (text, className = "", title = "") => element("span", { className, title }, text);
  return [
    becomes && badge(`→ ${becomes === photo.label ? "another folder" : becomes}`, "becomes"),
    photo.is_checked && badge(checkedAs(photo), "checked"),
    photo.is_video && badge("Video"),
    companions > 0 && badge(`+${companions}`, "", counted(companions, "companion")),
  ];
}

export const checkedAs = (photo) => (photo.label === photo.verdict ? "Confirmed" : "Corrected");

function details(photo) {
  if (!photo.name) return [];
  const deviation = { className: "deviation", title: "Deviation: 0 is a perfect match, 1 none" };
  return [
    element("div", { className: "line" },
      labelTag(photo.label),
      element("span", deviation, photo.deviation.toFixed(3))),
    element("div", { className: "name", title: photo.path }, ...breakable(photo.name)),
  ];
}

/** Lets a name wrap at its dots and underscores, and not in the middle of ".jpg". */
function breakable(name) {
  return name.split(/(?=[._])/).flatMap((part) => [part, element("wbr")]);
}

function lastRow(photo) {
  if (photo.absence) return element("p", { className: "outcome" }, sentence(photo.absence));
  if (state.settled.has(photo.id)) return element("p", { className: "outcome" }, "Done");
  const right = button("✓", () => confirmPhotos([photo.id]), "confirm");
  Object.assign(right, { title: "This is right", ariaLabel: "This is right" });
  return element("div", { className: "actions" },
    !photo.is_checked && right,
    button(moveCaption([photo.id]), () => offerMove([photo.id]), "move"));
}
