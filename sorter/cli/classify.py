"""`sorter classify` and `sorter evaluate`."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from sorter.cli.common import (
    FOLDER,
    SOME_FAILED,
    UserPath,
    cause_of,
    config_option,
    json_option,
    progress_bar,
    read_config,
    say,
    warn,
    weights_path,
)
from sorter.cli.datasets import label_by_place, labelled_photos, skipping
from sorter.cli.scores import show_scores

weights_option = click.option("--weights", metavar="W", help="default, hue, or a weights file.")


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@weights_option
@json_option
@config_option
def classify(
    paths: tuple[str, ...], weights: str | None, as_json: bool, config_path: Path | None
) -> None:
    """Print verdicts for files and folders. Changes nothing."""
    from sorter.intake.scanner import photos_in
    from sorter.sorting.analyse import start_workers
    from sorter.sorting.model import current_model
    from sorter.sorting.worker_task import Job, analyse

    config = read_config(config_path)
    model = current_model(config, writable=False, other=weights_path(weights))
    found: list[str | OSError] = []
    for given in paths:
        found += photos_in(given, videos=True) if os.path.isdir(given) else [given]
    jobs = [Job(path, config.threshold) for path in found if isinstance(path, str)]
    if not found:
        warn("No photos found.")
        return
    width, failed = max(map(len, model.labels)), False
    with (
        start_workers(model, config, at_most=len(jobs)) as workers,
        progress_bar("Classifying", wanted=not sys.stdout.isatty()) as progress,
    ):
        results = workers.map(analyse, jobs)
        for done, path in enumerate(found):
            progress(done, len(found))
            result = path if isinstance(path, OSError) else next(results)
            line: dict[str, Any] = {"path": getattr(path, "filename", path)}
            if isinstance(result, Exception):
                line["error"], failed = cause_of(result), True
            elif result:
                line |= {"label": result.verdict, "deviation": result.deviation}
            if as_json:
                print(json.dumps(line))
            elif "error" in line:
                warn(f"{line['path']}: {line['error']}")
            else:
                say(f"{line['label']:{width}}  {line['deviation']:.4f}  {line['path']}")
    if failed:
        sys.exit(SOME_FAILED)


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@weights_option
@click.option(
    "--plot",
    metavar="FILE",
    type=UserPath(dir_okay=False),
    is_flag=False,
    flag_value="deviations.png",
    help="Draw the deviations (PNG, SVG or PDF).",
)
@json_option
@config_option
def evaluate(
    folder: str, weights: str | None, plot: str | None, as_json: bool, config_path: Path | None
) -> None:
    """Score the model on DIR, which has a subfolder for each label."""
    from sorter.sorting.analyse import start_workers
    from sorter.sorting.model import current_model
    from sorter.sorting.worker_task import Job, analyse
    from sorter.training.evaluation import score, scored_labels

    if plot and Path(plot).suffix.lower() not in (".png", ".svg", ".pdf", ".jpg"):
        raise click.BadParameter("the name must end in .png, .svg or .pdf", param_hint="--plot")
    config = read_config(config_path)
    model = current_model(config, writable=False, other=weights_path(weights))
    photos = labelled_photos(folder)
    spelt = {label.casefold(): label for label in model.labels}
    if not photos or any(name.casefold() not in spelt for name in photos):
        raise click.UsageError(
            f"{folder} must hold photos in subfolders named {', '.join(model.labels)};"
            f" it has {', '.join(photos) or 'none'}."
        )
    truths = {path: label_by_place(path, folder, spelt) for it in photos.values() for path in it}
    scored_as = scored_labels(model, set(truths.values()))
    labels = [label for label in model.labels if scored_as[label] == label]
    rows: list[dict[str, Any]] = []
    with start_workers(model, config, len(truths)) as workers, progress_bar("Scoring") as progress:
        results = workers.map(analyse, [Job(path, config.threshold) for path in truths])
        for done, (path, result) in enumerate(zip(truths, results, strict=True)):
            progress(done, len(truths))
            if isinstance(result, Exception):
                skipping(path, result)
            elif result:
                label = scored_as[result.verdict]
                margin = -result.certainty if label == labels[-1] else result.certainty
                verdict = {"label": label, "deviation": result.deviation, "margin": margin}
                rows.append({"path": path, "truth": truths[path], **verdict})
    mistakes = [row for row in rows if row["truth"] != row["label"]]
    mistakes.sort(key=lambda row: -abs(row["margin"]))
    scores = score(labels, [row["truth"] for row in rows], [row["label"] for row in rows])
    scores |= {"threshold": config.threshold, "unreadable": len(truths) - len(rows)}
    if as_json:
        print(json.dumps(scores | {"mistakes": mistakes}))
    else:
        say(f"{len(rows):,} photos at threshold {config.threshold:g}")
        show_scores(scores, mistakes)
    if plot:
        from sorter.cli.chart import plot_deviations

        by_label = {it: [row["deviation"] for row in rows if row["truth"] == it] for it in labels}
        plot_deviations(by_label, config.threshold, plot)
        warn(f"Drew {plot}")
    if scores["unreadable"]:
        sys.exit(SOME_FAILED)
