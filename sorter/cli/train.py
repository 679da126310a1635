"""`sorter train`."""

import os
from pathlib import Path

import click

from sorter.cli.common import (
    FOLDER,
    UserPath,
    config_option,
    progress_bar,
    read_config,
    say,
    warn,
    weights_path,
)
from sorter.cli.datasets import labelled_photos, skipping
from sorter.cli.scores import show_scores


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option(
    "--out",
    required=True,
    type=UserPath(dir_okay=False),
    metavar="FILE",
    help="The weights file to write.",
)
@click.option(
    "--recipe",
    type=click.Choice(["default", "hue", "article"], case_sensitive=False),
    help="The kind of model: pretrained, hue only, or the original hobby sorter.  "
    "[default: default, or that of --from]",
)
@click.option("--from", "start", metavar="W", help="Start from default, hue, or a weights file.")
@click.option("--catch-all", metavar="LABEL", help="The folder for photos that fit no category.")
@click.option(
    "--by-source",
    is_flag=True,
    help="If files are named SOURCE-ANYTHING, calibrate with whole sources held out.",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    metavar="N",
    default=0,
    show_default=True,
    help="Seeds the random filters and the training.",
)
@click.option(
    "--depth",
    type=click.IntRange(2, 16),
    metavar="N",
    default=2,
    show_default=True,
    help="article: layers in the second network.",
)
@click.option(
    "--restarts",
    type=click.IntRange(1),
    metavar="N",
    default=5,
    show_default=True,
    help="article: random starts to choose from.",
)
@click.option("--pretrain", is_flag=True, help="article: pre-train the patch network.")
@config_option
def train(
    folder: str,
    out: str,
    recipe: str | None,
    start: str | None,
    catch_all: str | None,
    by_source: bool,
    seed: int,
    depth: int,
    restarts: int,
    pretrain: bool,
    config_path: Path | None,
) -> None:
    """Train weights on DIR, which has a subfolder for each label.

    The new weights know only those labels. To add folders beside flowers/, no training is needed:
    name them under `categories` in the config.
    """
    from sorter.model.weights import Weights
    from sorter.training.trainer import Trainer, UnlearnableError

    earlier = Weights.load(path) if (path := weights_path(start)) else None
    recipe = recipe or (earlier.recipe if earlier else "default")
    if earlier and (recipe != earlier.recipe or recipe == "article"):
        raise click.UsageError("--from needs `default` or `hue` weights of the recipe to train.")
    target = Path(out).absolute()
    if not os.access(next(it for it in target.parents if it.exists()), os.W_OK):
        raise click.BadParameter(f"cannot write in {target.parent}", param_hint="--out")

    photos = labelled_photos(folder)
    try:
        trainer = Trainer(read_config(config_path), photos, catch_all, seed, progress_bar, skipping)
        labels = trainer.labels.names
        warn(f"Training on {', '.join(f'{len(paths):,} {name}' for name, paths in photos.items())}")
        if recipe == "article":
            weights = trainer.article(depth=depth, restarts=restarts, pretrain=pretrain)
        else:
            weights = trainer.second_stage(recipe, earlier, by_source)
    except UnlearnableError as error:
        raise click.UsageError(f"{folder}: {error}") from None
    weights.save(target)

    scores = weights.training["validation"]
    say(f"{scores['photos']:,} photos, each judged while held out of training:")
    show_scores(scores)
    say()
    say(f"Photos that fit no category will go to {labels[-1]}/.")
    if labels[-1] not in photos:
        say(f"Add a subfolder {labels[-1]}/ of such photos, or name one with --catch-all: without")
        say("examples, many will be taken for a category.")
    lost = [it for it in (earlier.labels.names[:-1] if earlier else ()) if it not in labels]
    if lost:
        say(f"These weights have no {', '.join(lost)}: they know only the subfolders of {folder}.")
        say(f"To add folders beside {lost[0]}/, do not train. Put this in your config instead:")
        say(f"  categories: [{', '.join(labels[:-1])}]")
    say(f"Wrote the weights. To use them, put this in your config:  weights: {target}")
