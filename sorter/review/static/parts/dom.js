// Building blocks. Users' text only ever becomes a text node, never markup.

import { colourOf } from "../model/labels.js";
import { number } from "../words.js";

export const $ = (selector) => document.querySelector(selector);

/** Children that are false, null or empty are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(text, onclick, className = "") {
  return element("button", { type: "button", onclick, className }, text);
}

/** Leaves the same text alone, since a screen reader would read it out again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const drawnFrom = new WeakMap();

/** Fills a node anew only if the `facts` that it shows have changed. Keeps the focus in it. */
export function redraw(node, facts, makeChildren) {
  const key = JSON.stringify(facts);
  if (drawnFrom.get(node) === key) return;
  drawnFrom.set(node, key);
  const focused = [...node.querySelectorAll("button")].indexOf(document.activeElement);
  node.replaceChildren(...makeChildren().filter(Boolean));
  node.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

/** A label's name after a dot of its colour. */
export function labelTag(label) {
  const tag = element("span", { className: "label", title: label }, label);
  tag.style.setProperty("--tint", colourOf(label));
  return tag;
}

/** Files with their causes, folded away under a title. */
export function troubleList(title, { count, files }, { open = false } = {}) {
  const items = files.map(({ path, cause }) =>
    element("li", {}, element("code", {}, path), element("span", {}, cause)));
  const unnamed = count - files.length;
  if (unnamed) items.push(element("li", {}, `and ${number(unnamed)} more`));
  return element("details", { className: "trouble", open },
    element("summary", {}, title),
    element("ul", {}, ...items));
}
