// Builds the page's parts. Names only ever become text nodes, never markup.

export const $ = (selector) => document.querySelector(selector);
export const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function tinted(node, label, labels) {
  const index = labels.indexOf(label);
  const isCategory = index >= 0 && index < labels.length - 1;
  node.style.setProperty("--tint", isCategory ? `hsl(${336 + index * 137} 62% 55%)` : "#6f8ba3");
  return node;
}

/** A photo's name, verdict and the control that moves it. */
export function details(photo, labels, move) {
  const others = labels.filter((label) => label !== photo.label);
  const control = others.length === 1
    ? element("button", { onclick: () => move(others[0]) }, `Move to ${others[0]}`)
    : element("select", { onchange: (event) => move(event.target.value), ariaLabel: "Move to" },
        element("option", { disabled: true, selected: true }, "Move to…"),
        ...others.map((label) =>
          element("option", { value: label }, `${labels.indexOf(label) + 1}  ${label}`)));
  control.className = "move";
  const companions = photo.companions
    ? [element("small", { title: counted(photo.companions, "companion") }, `+${photo.companions}`)]
    : [];
  return [
    element("div", { className: "line" },
      tinted(element("span", { className: "label" }, photo.label), photo.label, labels),
      element("span", { className: "deviation", title: "Deviation" }, photo.deviation.toFixed(3))),
    element("div", { className: "line" },
      element("span", { className: "name", title: photo.name }, photo.name), ...companions),
    control,
  ];
}

export function drawSummary({ labels, threshold, spread, failures }, chosen) {
  const counts = Object.fromEntries(Object.entries(spread).map(([name, bins]) => [name, sum(bins)]));
  const total = sum(Object.values(counts));
  $("#overview").hidden = $("#filters").hidden = !total;
  $("#total").textContent = `${counted(total, "photo")} filed`;

  const hadFocus = $("#labels").contains(document.activeElement);
  $("#labels").replaceChildren(...["", ...new Set([...labels, ...Object.keys(spread)])].map((name) =>
    element("label", {},
      element("input", { type: "radio", name: "label", value: name, checked: name === chosen }),
      name || "All",
      element("small", {}, (name ? counts[name] ?? 0 : total).toLocaleString("en")))));
  if (hadFocus) $("#labels :checked").focus();

  drawSpread(spread, labels, threshold);

  $("#failures").hidden = !failures.length;
  $("#failures summary").textContent = `${counted(failures.length, "file")} could not be filed`;
  $("#failures ul").replaceChildren(...failures.map(({ path, cause }) =>
    element("li", {}, element("code", {}, path), element("span", {}, cause))));
}

function drawSpread(spread, labels, threshold) {
  const series = Object.entries(spread);
  const totals = (series[0]?.[1] ?? []).map((_, bin) => sum(series.map(([, bins]) => bins[bin])));
  const bars = totals.map((total, bin) => {
    const bar = element("div", { className: "bin", title: counted(total, "photo") });
    bar.style.height = `${100 * Math.log1p(total) / Math.log1p(Math.max(...totals))}%`;
    for (const [label, bins] of series) {
      const part = bar.appendChild(tinted(element("i"), label, labels));
      part.style.flexGrow = bins[bin];
    }
    return bar;
  });
  const line = element("div", { className: "threshold" }, `threshold ${threshold}`);
  line.style.left = `${100 * threshold}%`;
  $("#spread").replaceChildren(...bars, line);
  $("#spread").ariaLabel = `The spread of deviations, with the threshold at ${threshold}`;
}

let toastTimer;

export function toast(message, undo) {
  const box = $("#toast");
  ($("#viewer").open ? $("#viewer") : document.body).append(box);
  box.firstChild.textContent = message;
  Object.assign(box.lastChild, { hidden: !undo, onclick: undo });
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { box.hidden = true; }, 8000);
}
