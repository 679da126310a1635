// What stands in for the grid when it has no photos, and the note at the end of a very long one.

import { filterBy, goTo } from "../model/address.js";
import { state } from "../model/state.js";
import { isNarrowed, isRanked } from "../model/views.js";
import { counted, number, sentence } from "../words.js";
import { $, button, element, redraw, setText } from "./dom.js";

export function drawEmpty() {
  const { ids, listing, isLoading, loadError, view } = state;
  const isCutShort = ids.length > 0 && listing.matches > listing.ids.length;
  $("#beyond").hidden = !isCutShort;
  if (isCutShort) {
    const rest = number(listing.matches - listing.ids.length);
    setText($("#beyond"), `${rest} more follow. A filter or a search reaches them.`);
  }
  $("#empty").hidden = ids.length > 0;
  if (!ids.length) redraw($("#empty"), [isLoading, loadError, view, listing], explanation);
}

function notice(title, ...rest) {
  const icon = element("img", { src: "icon.svg", alt: "", width: 56, height: 56 });
  return [icon, element("h2", {}, title), ...rest];
}

const text = (...parts) => element("p", {}, ...parts);

function explanation() {
  const { listing, view } = state;
  if (state.isLoading) {
    const doing = view.words || view.like ? "Searching…" : "Loading…";
    return [element("div", { className: "spinner" }), text(doing)];
  }
  if (state.loadError) {
    const startOver = button("Start over", () => goTo({}).then(() => location.reload()));
    return notice("The photos cannot be listed", text(sentence(state.loadError)), startOver);
  }
  if (listing.search?.megabytes || listing.search?.unindexed) return []; // The heading tells.
  if (view.label || isNarrowed(view)) {
    const clear = () => filterBy({ label: "", since: "", until: "", folder: "", show: "" });
    return notice("No photos match", button("Clear the filters", clear));
  }
  if (listing.is_disk_away && !listing.shows.all) {
    return notice("A disk is away", text("Its photos will be here once it is back."));
  }
  if (isRanked(view)) return notice(view.preview ? "Nothing to preview" : "No photos found");
  if (view.show === "checked" && listing.shows.all) {
    return notice("Nothing is checked yet", text("Photos that you confirm or move come here."));
  }
  if (listing.shows.all) return notice("All checked", text("Learn makes use of what you said."));
  if (listing.gone) {
    const gone = counted(listing.gone, "filed photo");
    return notice("No photos are left here", text(`You deleted or moved away ${gone}.`));
  }
  return notice("No photos to review yet",
    text("Drop some into ", element("code", {}, listing.incoming.join(" or ")), "."),
    text("They appear here once ", element("code", {}, "sorter run"), " has filed them."));
}
