// The grid is as tall as all its photos, but holds cards only for the rows near the screen.

import { nameOf } from "../model/address.js";
import { stopPointing } from "../model/choice.js";
import { wantPhotos } from "../model/photos.js";
import { changed, state } from "../model/state.js";
import { recall, remember } from "../model/stored.js";
import { drawCard, makeCard, removeCard } from "./card.js";
import { $ } from "./dom.js";

const SPARE_ROWS = 2;
const FETCHED_AT_ONCE = 60;
const LANDMARKS = 300; // Those that get checked leave the list, so a place is known by many.

const grid = $("#grid");
const cards = new Map(); // By id.
let placedView = null; // The view whose place has been restored.
let revealed = null; // The pointed photo that has been scrolled to.
let place = null; // The photos from the top of the screen on, and how far their row is scrolled.
let layout = "";

/** The style sheet decides the columns and the height of a row. */
export function measure() {
  const style = getComputedStyle(grid);
  return {
    columns: style.gridTemplateColumns.split(" ").length,
    pitch: parseFloat(style.gridAutoRows) + parseFloat(style.rowGap),
    scrolled: -grid.getBoundingClientRect().top,
    room: innerHeight - $("#dock").offsetHeight,
  };
}

/** The photos of which at least this share of the height can be seen. */
export function idsOnScreen(share = 0.6) {
  const { columns, pitch, scrolled, room } = measure();
  const firstRow = Math.max(0, Math.ceil(scrolled / pitch - (1 - share)));
  const endRow = Math.max(0, Math.floor((scrolled + room) / pitch - share) + 1);
  return state.ids.slice(firstRow * columns, endRow * columns);
}

export function drawGrid() {
  const { columns, pitch } = measure();
  grid.style.height = `${Math.ceil(state.ids.length / columns) * pitch}px`;
  grid.ariaBusy = String(state.isLoading);
  // A turned phone, or a notice that appears above the grid, must not shift what is shown.
  const layoutBefore = layout;
  layout = `${columns} ${pitch} ${grid.offsetTop}`;
  if (placedView === state.view && layout !== layoutBefore) scrollToPlace(place);
  if (placedView !== state.view && !state.isLoading) restorePlace();
  const isNewlyPointed = state.pointed !== null && state.pointed !== revealed;
  if (isNewlyPointed) reveal(state.pointed);
  revealed = state.pointed;
  drawRows();
  if (isNewlyPointed) focusCard(state.pointed);
}

export function focusCard(id) {
  cards.get(id)?.focus({ preventScroll: true });
}

function drawRows() {
  const { columns, pitch, scrolled, room } = measure();
  const firstRow = Math.max(0, Math.floor(scrolled / pitch) - SPARE_ROWS);
  const first = Math.min(firstRow * columns, state.ids.length);
  const end = Math.max(1, Math.ceil((scrolled + room) / pitch) + SPARE_ROWS) * columns;
  const ids = state.ids.slice(first, end);
  state.held = Math.max(state.held, first + ids.length);
  grid.style.paddingTop = `${Math.floor(first / columns) * pitch}px`;

  for (const [id, card] of cards) {
    if (!ids.includes(id)) {
      removeCard(card);
      cards.delete(id);
    }
  }
  const tabStop = ids.includes(state.cursor) ? state.cursor : idsOnScreen(0)[0] ?? ids[0];
  ids.forEach((id, offset) => {
    if (!cards.has(id)) cards.set(id, makeCard(id));
    const card = cards.get(id);
    if (grid.children[offset] !== card) grid.insertBefore(card, grid.children[offset] ?? null);
    card.ariaPosInSet = first + offset + 1;
    card.ariaSetSize = state.ids.length;
    drawCard(card, id, { isTabStop: id === tabStop });
  });
  // In whole blocks, so that scrolling does not make a request for every row.
  wantPhotos(state.ids.slice(first, Math.ceil(end / FETCHED_AT_ONCE) * FETCHED_AT_ONCE));
}

function reveal(id) {
  const { columns, pitch, scrolled, room } = measure();
  const top = Math.floor(state.ids.indexOf(id) / columns) * pitch - scrolled;
  const margin = 12;
  if (top < margin) scrollBy(0, top - margin);
  else if (top + pitch > room) scrollBy(0, top + pitch - room);
}

function notePlace() {
  if (placedView !== state.view) return;
  const { columns, pitch, scrolled } = measure();
  const first = Math.floor(scrolled / pitch) * columns;
  const ids = scrolled > 0 ? state.ids.slice(first, first + LANDMARKS) : [];
  place = { view: nameOf(state.view), ids, within: scrolled % pitch };
}

function storePlace() {
  if (place) remember(`place ${place.view}`, place);
}

function restorePlace() {
  storePlace();
  placedView = state.view;
  if (measure().scrolled > 0) scrollTo(0, 0);
  scrollToPlace(recall(`place ${nameOf(state.view)}`, { ids: [] }));
  notePlace();
}

function scrollToPlace({ ids, within }) {
  const listed = new Set(state.ids);
  const index = state.ids.indexOf(ids.find((id) => listed.has(id)));
  const { columns, pitch, scrolled } = measure();
  if (index >= 0) scrollBy(0, Math.floor(index / columns) * pitch + within - scrolled);
}

addEventListener("scroll", () => {
  notePlace();
  if (state.pointed !== null && !idsOnScreen(0.2).includes(state.pointed)) stopPointing();
  changed();
});
addEventListener("resize", changed);
addEventListener("pagehide", storePlace);
