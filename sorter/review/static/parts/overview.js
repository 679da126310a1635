// The top of the page: problems, the total, the spread of deviations, and the files that failed.

import { colourOf, labels } from "../model/labels.js";
import { state } from "../model/state.js";
import { isNarrowed, isRanked } from "../model/views.js";
import { counted, sentence, sum } from "../words.js";
import { $, element, redraw, setText, troubleList } from "./dom.js";

export function drawOverview() {
  const { listing, view } = state;
  const errors = [state.connectionError || (state.ids.length && state.loadError)];
  const problems = [...errors, ...(listing?.problems ?? [])].filter(Boolean);
  redraw($("#problems"), problems, () =>
    problems.map((problem) => element("p", { className: "panel" }, sentence(problem))));
  if (!listing) return;

  const { failures, spread, threshold } = listing;
  const total = listing.shows.all;
  const isFiltered = view.label || isNarrowed(view);
  $("#overview").hidden = isRanked(view) || !(total || isFiltered);
  const verb = total === 1 ? "matches" : "match";
  setText($("#total"), `${counted(total, "photo")} ${isFiltered ? verb : "filed"}`);
  setText($("#threshold"), String(threshold));
  redraw($("#spread"), [spread, threshold, labels()], () => [...bars(spread), line(threshold)]);
  $("#spread").ariaLabel = `The spread of deviations, with the threshold at ${threshold}`;

  $("#failures").hidden = isRanked(view);
  const title = `${counted(failures.count, "file")} could not be filed`;
  redraw($("#failures"), failures, () => [failures.count && troubleList(title, failures)]);
}

/** `spread` has a histogram for each label. They are stacked. */
function bars(spread) {
  const bins = spread[0]?.[1] ?? [];
  const totals = bins.map((_, bin) => sum(spread.map(([, counts]) => counts[bin])));
  const tallest = Math.log1p(Math.max(...totals));
  return totals.map((total, bin) => {
    const bar = element("div", { className: "bin", title: counted(total, "photo") });
    bar.style.height = `${100 * Math.log1p(total) / tallest}%`;
    for (const [label, counts] of spread.filter(([, counts]) => counts[bin])) {
      const part = bar.appendChild(element("i"));
      part.style.background = colourOf(label);
      part.style.flexGrow = counts[bin];
    }
    return bar;
  });
}

function line(threshold) {
  const made = element("div", { className: "threshold" }, `threshold ${threshold}`);
  made.style.left = `${100 * threshold}%`;
  return made;
}
