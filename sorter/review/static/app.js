// The page's behaviour: loading photos, moving them, and the keyboard.

import { $, details, drawSummary, element, toast } from "./view.js";

const grid = $("#grid"), viewer = $("#viewer"), filters = $("#filters");
const moved = [];
let summary, current, next = null, query = 0, actions = Promise.resolve();

async function api(path, body) {
  const options = body &&
    { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("sorter review has stopped. Start it again, and open the new address.");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

addEventListener("unhandledrejection", (event) => toast(event.reason.message));

/** One action at a time, so that a quick undo finds the move before it finished. */
function inTurn(action) {
  actions = actions.then(action).catch((error) => toast(error.message));
}

async function loadSummary() {
  summary = await api("summary");
  drawSummary(summary, new FormData(filters).get("label") ?? "");
}

async function loadPhotos(after) {
  const { label = "", since, until } = Object.fromEntries(new FormData(filters));
  const search = new URLSearchParams({ label });
  if (since) search.set("since", new Date(`${since}T00:00`) / 1000);
  if (until) search.set("until", new Date(`${until}T23:59:59.999`) / 1000);
  if (after) ["certainty", "id"].forEach((name, index) => search.set(name, after[index]));
  const mine = ++query;
  next = null;
  const page = await api(`photos?${search}`);
  await ready;
  if (mine !== query) return;
  if (!after) grid.replaceChildren();
  grid.append(...page.photos.map(card));
  if (!current?.isConnected) choose(grid.firstChild, false);
  next = page.next;
  showEmpty(!grid.firstChild && !next, label || since || until);
  nearEnd.disconnect();
  nearEnd.observe($("#more"));
}

const nearEnd = new IntersectionObserver(
  ([entry]) => entry.isIntersecting && next && loadPhotos(next), { rootMargin: "600px" });

function showEmpty(isEmpty, isFiltered) {
  $("#empty").hidden = !isEmpty;
  $("#empty h2").textContent = isFiltered ? "No photos match" : "No photos to review yet";
  $("#empty p").replaceChildren(...(isFiltered
    ? ["Choose another label, or widen the dates."]
    : ["Drop photos into ", element("code", {}, summary.incoming[0]), " while ",
       element("code", {}, "sorter run"), " is running, then reload this page."]));
}

function card(photo) {
  const picture = element("img", { src: `picture/${photo.id}`, alt: photo.name, loading: "lazy" });
  const item = element("li", { tabIndex: -1 }, picture, element("div", { className: "about" }));
  picture.onclick = () => { choose(item); enlarge(); };
  item.addEventListener("focusin", () => choose(item, false));
  item.dataset.id = photo.id;
  return fill(item, photo);
}

function fill(item, photo) {
  const hadFocus = item.contains(document.activeElement);
  item.photo = photo;
  item.classList.toggle("corrected", photo.label !== photo.verdict);
  item.lastChild.replaceChildren(...details(photo, summary.labels, (label) => move(item, label)));
  if (hadFocus) item.focus();
  if (viewer.open && item === current) enlarge();
  return item;
}

function choose(item, focus = true) {
  if (!item) return;
  if (current) current.tabIndex = -1;
  current = item;
  item.tabIndex = 0;
  if (!focus) return;
  item.scrollIntoView({ block: "nearest" });
  if (viewer.open) enlarge();
  else item.focus();
}

function step(by) {
  choose(grid.children[[...grid.children].indexOf(current) + by]);
}

function enlarge() {
  const item = current, { photo } = item;
  Object.assign($("#viewer img"), { src: `picture/${photo.id}?large`, alt: photo.name });
  $("#viewer .about").replaceChildren(...details(photo, summary.labels, (to) => move(item, to)));
  if (!viewer.open) viewer.showModal();
}

function move(item, label) {
  inTurn(async () => {
    const { photo, batch } = await api(`photos/${item.photo.id}/move`, { label });
    if (!batch) return;
    moved.push(photo.id);
    fill(item, photo);
    toast(`Moved ${photo.name} to ${label}.`, undo);
    loadSummary();
  });
}

function undo() {
  inTurn(async () => {
    if (!moved.length) return toast("Nothing to undo here.");
    const { photo } = await api(`photos/${moved.pop()}/undo`, {});
    const item = grid.querySelector(`[data-id="${photo.id}"]`);
    if (item) fill(item, photo);
    toast(`Moved ${photo.name} back to ${photo.label}.`);
    loadSummary();
  });
}

function learn() {
  const button = $("#learn"), caption = button.textContent;
  if (button.disabled) return;
  Object.assign(button, { disabled: true, textContent: "Learning…" });
  inTurn(() => api("learn", {})
    .then(({ message }) => toast(message))
    .finally(() => Object.assign(button, { disabled: false, textContent: caption })));
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input[type=date], select")) return;
  if (event.target.matches("input") && event.key.startsWith("Arrow")) return;
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  const key = event.key.toLowerCase(), label = summary?.labels[Number(key) - 1];
  if (key === "u") undo();
  else if (key === "l") learn();
  else if (!current?.isConnected) return;
  else if (by) step(viewer.open || grid.contains(event.target) ? by : 0);
  else if (key === "enter" && event.target === current) enlarge();
  else if (label) move(current, label);
  else if (key === "m") {
    const control = (viewer.open ? viewer : current).querySelector(".move");
    control[control.matches("select") ? "showPicker" : "click"]();
  } else return;
  event.preventDefault();
}

addEventListener("keydown", onKey);
filters.onchange = () => loadPhotos();
filters.onsubmit = (event) => event.preventDefault();
$("#learn").onclick = learn;
$("#close").onclick = () => viewer.close();
viewer.onclose = () => { document.body.append($("#toast")); current.focus(); };
for (const button of viewer.querySelectorAll("[data-step]")) {
  button.onclick = () => step(Number(button.dataset.step));
}

const ready = loadSummary();
await loadPhotos();
if ((await api("refresh", {})).dragged) await Promise.all([loadSummary(), loadPhotos()]);
