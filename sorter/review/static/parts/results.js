// The search box, and the heading over the results of a search or the preview of a re-sort.

import { goTo } from "../model/address.js";
import { smallPicture } from "../model/api.js";
import { startJob } from "../model/jobs.js";
import { wantPhotos } from "../model/photos.js";
import { say, state } from "../model/state.js";
import { isRanked } from "../model/views.js";
import { counted, number } from "../words.js";
import { $, button, element, redraw } from "./dom.js";

const panel = $("#results");
const input = $("#search input");
let filledFrom = null;

export function drawResults() {
  const { view } = state;
  if (filledFrom !== view) input.value = view.words ?? "";
  filledFrom = view;
  panel.hidden = !isRanked(view);
  if (panel.hidden) return;
  if (view.like) wantPhotos([Number(view.like)]);
  const listing = state.isLoading || state.loadError ? null : state.listing;
  const example = state.photos.get(Number(view.like));
  const facts = [view, listing?.search, listing?.preview?.job, listing?.shows, example?.name];
  if (view.preview) redraw(panel, facts, () => previewParts(listing));
  else redraw(panel, facts, () => searchParts(listing, example));
}

function heading(picture, title, text, ...buttons) {
  return element("div", { className: "heading" },
    picture,
    element("div", {}, element("h2", {}, title), element("p", {}, text)),
    button("Back to the review", () => goTo({})),
    ...buttons);
}

function previewParts(listing) {
  const job = listing?.preview.job;
  if (!job) return [heading(null, "What a re-sort would change", "Press Learn to work it out.")];
  const checked = listing.shows.checked;
  const count = state.forecast.size - checked;
  return [heading(null,
    `${counted(count, "photo")} would change`,
    "Nothing has moved yet. ✓ keeps a photo where it is now.",
    button("Re-sort", () => startJob("resort", { job }), "primary"))];
}

function searchParts(listing, example) {
  const { words, like } = state.view;
  const search = listing?.search;
  const picture = like && element("img", { src: smallPicture(Number(like)), alt: "" });
  const title = like ? `More like ${example?.name ?? "this"}` : `“${words}”`;
  const text = listing?.matches
    ? `The ${number(listing.matches)} nearest, best first. Further down they fit less and less.`
    : "";
  return [
    heading(picture, title, text),
    search?.doubt && element("p", { className: "warning" }, `This ${search.doubt}.`),
    search && (search.megabytes || search.unindexed) && preparation(search),
    search?.config_line && listing.matches && categoryOffer(search.config_line),
  ];
}

/** Says what a search still needs. Nothing of that begins unasked. */
function preparation({ megabytes, unindexed }) {
  const needs = [
    megabytes && `a download of ${number(megabytes)} MB from huggingface.co`,
    unindexed && `a look at ${counted(unindexed, "photo")} not yet indexed`,
  ];
  const start = () => startJob("index", { may_download: megabytes > 0 });
  return element("div", { className: "offer", id: "preparation" },
    element("p", {}, `Searching needs ${needs.filter(Boolean).join(", and ")}. That is done once.`),
    button(megabytes ? "Download and index" : "Index them", start, "primary"));
}

function categoryOffer(line) {
  const code = element("code", { id: "config-line" }, line);
  async function copy() {
    getSelection().selectAllChildren(code); // For Ctrl+C, if the browser refuses the clipboard.
    // A page that is reached by a name over plain HTTP has no clipboard.
    await navigator.clipboard?.writeText(line);
    const lead = navigator.clipboard ? "Copied. Put it" : "Copy the selected line, and put it";
    const file = state.listing.config_file || "your config";
    say(`${lead} in ${file}, in place of any \`categories\` there. Then press Learn.`);
  }
  return element("div", { className: "offer" },
    element("p", {}, "To give such photos a folder, put this in your config: ", code),
    button("Copy the line", copy));
}

$("#search").onsubmit = (event) => {
  event.preventDefault();
  const words = input.value.trim().replace(/\s+/g, " ");
  input.blur(); // So that the keys work on the results, and a phone's keyboard goes.
  goTo({ words });
};
input.onkeydown = (event) => {
  if (event.key === "Escape") input.blur();
};
