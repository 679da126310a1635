// The dialog for long work: consent to a download, progress, and the result.

import { goTo } from "../model/address.js";
import { smallPicture } from "../model/api.js";
import { changeCount, learnOrShowJob, showJobDialog, startJob, stopJob } from "../model/jobs.js";
import { state } from "../model/state.js";
import { counted, number, sentence } from "../words.js";
import { $, button, element, labelTag, redraw, setText, troubleList } from "./dom.js";

const dialog = $("#job");
const meter = dialog.querySelector(".meter");
const title = (text) => element("h2", {}, text);
const text = (words) => words && element("p", {}, words);
const close = () => showJobDialog(null);

export function drawJob() {
  const { job, jobDialog } = state;
  const isRunning = job?.state === "running";
  const atRest = state.hasUnseenResult ? "See the result" : "Learn";
  setText($("#learn"), isRunning ? `Working… ${percent(job)}` : atRest);
  if (!jobDialog) {
    dialog.close();
    return;
  }
  const facts = [jobDialog, job?.number, job?.state, job?.stage];
  redraw(dialog.querySelector(".story"), facts, () => {
    const { story, buttons } = content();
    dialog.querySelector(".buttons").replaceChildren(...buttons.filter(Boolean));
    return story;
  });
  meter.hidden = !(jobDialog.showsJob && isRunning);
  if (!meter.hidden) drawMeter(job);
  // The focus is on no button, so that a stray Enter starts nothing.
  const wasOpen = dialog.open;
  if (!wasOpen) dialog.showModal();
  if (!wasOpen || !dialog.contains(document.activeElement)) dialog.focus();
}

const percent = ({ done, total }) => (total ? `${Math.floor(100 * done / total)}%` : "");

function drawMeter({ done, total, unit }) {
  const bar = meter.querySelector("progress");
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
  setText(meter.querySelector("p"), total ? `${number(done)} of ${number(total)} ${unit}` : "");
}

function content() {
  const { job, jobDialog } = state;
  if (jobDialog.megabytes) return consent(jobDialog);
  const error = jobDialog.error ?? job.result.error;
  if (error) return ending("That did not work", text(sentence(error)));
  if (job.state === "running") {
    return {
      story: [title(`${job.stage}…`), text(job.result.learned)],
      buttons: [job.can_stop && button("Stop", stopJob), button("Hide", close)],
    };
  }
  const { result } = job;
  if (job.kind === "resort") {
    const verb = job.state === "stopped" ? "Stopped after" : "Re-sorted";
    const heading = `${verb} ${counted(changeCount(result), "photo")}`;
    return ending(heading, changeList(result), skipped(result));
  }
  if (job.state === "stopped") return ending("Stopped", text(result.learned), skipped(result));
  return job.kind === "learn" ? forecast(job) : ending("Ready to search", skipped(result));
}

function ending(heading, ...story) {
  return { story: [title(heading), ...story], buttons: [button("Close", close)] };
}

function consent({ kind, megabytes }) {
  const start = () => startJob(kind, { may_download: true });
  return {
    story: [
      title("This needs a download"),
      text(`The model for words is ${number(megabytes)} MB, fetched once from huggingface.co.`),
    ],
    buttons: [button("Not now", close), button("Download", start, "primary")],
  };
}

function forecast(job) {
  const { result } = job;
  const count = changeCount(result);
  if (!count) return ending("No filed photo would change", text(result.learned), skipped(result));
  const examples = result.examples.map(([id, label]) =>
    element("figure", {},
      element("img", { src: smallPicture(id), alt: "" }),
      element("figcaption", {}, "→ ", labelTag(label))));
  const resort = () => startJob("resort", { job: job.number });
  function lookThrough() {
    close();
    goTo({ preview: String(true) });
  }
  return {
    story: [
      title(`${counted(count, "filed photo")} would now change`),
      text(result.learned),
      skipped(result),
      changeList(result),
      element("div", { className: "examples" }, ...examples),
    ],
    buttons: [
      button("Not now", close),
      button("Look through them", lookThrough),
      button(`Re-sort ${counted(count, "photo")}`, resort, "primary"),
    ],
  };
}

function changeList({ changes = [] }) {
  return element("ul", { className: "changes" }, ...changes.map(({ from, to, count }) =>
    element("li", {},
      element("b", {}, number(count)),
      element("span", {}, labelTag(from), " → ", from === to ? "another folder" : labelTag(to)))));
}

function skipped({ skipped: trouble }) {
  if (!trouble?.count) return null;
  const heading = `${counted(trouble.count, "file")} had to be skipped`;
  return troubleList(heading, trouble, { open: true });
}

$("#learn").onclick = learnOrShowJob;
dialog.onclose = () => {
  if (!dialog.open) close();
};
