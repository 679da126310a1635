// The filters, each with the number of photos that it would show.

import { filterBy } from "../model/address.js";
import { get } from "../model/api.js";
import { keyOf, labels } from "../model/labels.js";
import { state } from "../model/state.js";
import { isNarrowed, isRanked } from "../model/views.js";
import { number, sum } from "../words.js";
import { $, button, element, labelTag, redraw } from "./dom.js";

const SHOWS = { doubtful: "To check", checked: "Checked", all: "All" };
const NARROWING = ["dates", "since", "until", "folder"];
const form = $("#narrowing");
let filledFrom = null;

function chip(content, count, isOn, changes) {
  const made = button(content, () => filterBy(changes), "chip");
  made.append(element("small", {}, number(count)));
  made.ariaPressed = String(isOn);
  return made;
}

export function drawFilters() {
  const { listing, view } = state;
  $("#filters").hidden = !listing || !(listing.shows.all || view.label || isNarrowed(view));
  if (!listing) return;

  const show = view.show ?? "doubtful";
  $("#shows").hidden = isRanked(view);
  redraw($("#shows"), [listing.shows, show], () => Object.entries(SHOWS).map(([name, title]) =>
    chip(title, listing.shows[name], name === show, { show: name })));
  redraw($("#labels"), [listing.counts, labels(), view.label], labelChips);

  if (filledFrom !== view) fillForm(view);
  $("#more-filters").classList.toggle("in-use", isNarrowed(view));
}

function labelChips() {
  const counts = new Map(state.listing.counts);
  const current = state.view.label;
  // A label that the config no longer has may still have photos.
  const names = new Set([...labels(), ...counts.keys(), current].filter(Boolean));
  const chips = [...names].map((label) => {
    const made = chip(labelTag(label), counts.get(label) ?? 0, label === current, { label });
    if (keyOf(label)) {
      const title = "This key moves the chosen photos here";
      made.prepend(element("kbd", { title, ariaHidden: "true" }, keyOf(label)));
    }
    return made;
  });
  return [chip("Any label", sum([...counts.values()]), !current, { label: "" }), ...chips];
}

function fillForm(view) {
  filledFrom = view;
  for (const name of NARROWING) {
    const value = view[name] ?? (name === "dates" ? "taken" : "");
    // Setting a date that is half typed would empty it.
    if (form.elements[name].value !== value) form.elements[name].value = value;
  }
  if (isNarrowed(view)) showForm(true);
}

function showForm(isShown) {
  form.hidden = !isShown;
  $("#more-filters").ariaExpanded = String(isShown);
}

async function suggestFolders() {
  const { folders } = await get("folders", { typed: form.elements.folder.value });
  $("#folders").replaceChildren(...folders.map((value) => element("option", { value })));
}

form.onchange = () => filterBy(Object.fromEntries(new FormData(form)));
form.onsubmit = (event) => event.preventDefault();
form.elements.folder.onfocus = form.elements.folder.oninput = suggestFolders;
$("#more-filters").onclick = () => showForm(form.hidden);
$("#clear-filters").onclick = () => filterBy({ dates: "", since: "", until: "", folder: "" });
