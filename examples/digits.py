"""Handwritten digits (MNIST) on `sorter.network`, the code that trains sorter's second stage."""

import gzip
import json
import math
import sys
import time
import zlib
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.typing import NDArray

from sorter.cli.common import progress_bar
from sorter.model import storage
from sorter.model.errors import ModelError
from sorter.network import Array, Network, ReLU, Sigmoid, fit

Bytes = NDArray[np.uint8]
SIDE = 28
ACTIVATIONS = {"relu": (ReLU, 0.002), "sigmoid": (Sigmoid, 0.01)}
"""Each with the learning rate that suits it."""


class BadFile(click.ClickException):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path}: {cause}")


def read_idx(path: Path, item_shape: tuple[int, ...]) -> Bytes:
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise BadFile(path, error) from None
    count, start = int.from_bytes(data[4:8]), 8 + 4 * len(item_shape)
    sizes = b"".join(size.to_bytes(4) for size in (count, *item_shape))
    if data[:start] != bytes([0, 0, 8, 1 + len(item_shape)]) + sizes:
        raise BadFile(path, f"not an IDX file of {'28x28 images' if item_shape else 'labels'}")
    if not count or len(data) != start + count * math.prod(item_shape):
        raise BadFile(path, f"its length does not match the {count:,} items that it claims")
    return np.frombuffer(data, np.uint8, offset=start).reshape(count, *item_shape)


def read_csv(path: Path) -> tuple[Bytes, Bytes]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise BadFile(path, error) from None
    rows: list[Bytes] = []
    for number, line in enumerate(lines, 1):
        fields = line.replace('"', "").replace(",", " ").replace(";", " ").split()
        if not fields or (not rows and not fields[0][0].isdigit()):
            continue  # A blank line or a header.
        try:
            row = np.array(fields, np.float32)
        except ValueError as error:
            raise BadFile(path, f"line {number}: {error}") from None
        if len(row) != 1 + SIDE**2:
            raise BadFile(path, f"line {number} has {len(row)} values, not a label and 784 pixels")
        if not (row == row.round().clip(0, 255)).all() or row[0] > 9:
            raise BadFile(path, f"line {number}: labels are 0 to 9, and pixels 0 to 255, all whole")
        rows.append(row.astype(np.uint8))
    if not rows:
        raise BadFile(path, "it holds no digits")
    table = np.stack(rows)
    return table[:, 1:].reshape(-1, SIDE, SIDE), table[:, 0]


def read_digits(folder: Path, part: str) -> tuple[Bytes, Bytes]:
    """The images (count, 28, 28) and labels of `part`, which is train or test."""
    files = {
        path.name.lower().removesuffix(".gz").replace(".idx", "-idx"): path
        for path in sorted(folder.iterdir())
        if path.is_file()
    }
    prefix = "t10k" if part == "test" else part
    table, *pair = f"mnist_{part}.csv", f"{prefix}-images-idx3-ubyte", f"{prefix}-labels-idx1-ubyte"
    if not all(name in files for name in pair):
        if table not in files:
            raise BadFile(folder, f"needs {table}, or {' and '.join(pair)}")
        return read_csv(files[table])
    images, labels = read_idx(files[pair[0]], (SIDE, SIDE)), read_idx(files[pair[1]], ())
    if len(images) != len(labels) or labels.max() > 9:
        raise BadFile(files[pair[1]], f"expected {len(images):,} labels from 0 to 9")
    return images, labels


def scaled(images: Bytes) -> Array:
    """Rows of 784 inputs from 0.01 to 1."""
    return images.reshape(len(images), -1) * np.float32(0.99 / 255) + np.float32(0.01)


def jiggled(batch: Array, rng: np.random.Generator) -> Array:
    """Each digit turned by up to 10 degrees either way, and slightly stretched and shifted."""
    angles = np.radians(rng.uniform(-10, 10, len(batch)))
    cos, sin = np.cos(angles), np.sin(angles)
    linear = np.stack([cos, sin, -sin, cos], axis=1).reshape(-1, 2, 2)
    linear += rng.normal(0, 0.06, linear.shape)
    centre = np.full((2, 1), (SIDE - 1) / 2)
    shifts = centre - linear @ centre + rng.uniform(-1.5, 1.5, (len(batch), 2, 1))
    warps = zip(
        batch.reshape(-1, SIDE, SIDE), np.concatenate([linear, shifts], axis=2), strict=True
    )
    turned = [cv2.warpAffine(image, warp, (SIDE, SIDE), borderValue=0.01) for image, warp in warps]
    return np.reshape(turned, batch.shape)


def train(
    images: Bytes,
    labels: Bytes,
    hidden: list[int],
    activation: str,
    rate: float | None,
    epochs: int,
    seed: int,
) -> Network:
    rng = np.random.default_rng(seed)
    network = Network.perceptron([SIDE**2, *hidden, 10], rng, ACTIVATIONS[activation][0])
    with progress_bar("Training") as progress:
        fit(
            network,
            scaled(images),
            np.eye(10, dtype=np.float32)[labels] * 0.9 + 0.01,
            rng=rng,
            epochs=epochs,
            batch_size=min(256, math.ceil(len(images) / 50)),
            rate=rate or ACTIVATIONS[activation][1],
            augment=lambda batch: jiggled(batch, rng),
            progress=progress,
        )
    return network


def load(path: Path) -> Network:
    try:
        return Network.from_arrays(storage.load(path, "digits")[1])
    except ValueError as error:
        raise BadFile(path, error) from None


def sizes(_context: click.Context, _option: click.Parameter, text: str) -> list[int]:
    return [click.IntRange(1, 20_000)(size) for size in text.replace(",", " ").split()]


@click.command(context_settings={"show_default": True})
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--hidden", default="512,256", callback=sizes, help="Sizes of the hidden layers.")
@click.option("--activation", type=click.Choice(list(ACTIVATIONS)), default="relu")
@click.option(
    "--learning-rate", type=click.FloatRange(0, min_open=True), help="[default: by activation]"
)
@click.option("--epochs", type=click.IntRange(1), default=30)
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--validate", is_flag=True, help="Test on a held-out sixth of the training set.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Write the weights.")
@click.option("--load", "saved", type=click.Path(path_type=Path), help="Only test these weights.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def main(
    folder: Path,
    hidden: list[int],
    activation: str,
    learning_rate: float | None,
    epochs: int,
    seed: int,
    validate: bool,
    save: Path | None,
    saved: Path | None,
    as_json: bool,
) -> None:
    """Train and test on DIR, which holds the IDX files, or mnist_train.csv and mnist_test.csv."""
    began = time.monotonic()
    if validate or not saved:
        images, labels = read_digits(folder, "train")
    if validate:
        cut = len(images) * 5 // 6
        tests, truths, images, labels = images[cut:], labels[cut:], images[:cut], labels[:cut]
    else:
        tests, truths = read_digits(folder, "test")
    if saved:
        network = load(saved)
    else:
        network = train(images, labels, hidden, activation, learning_rate, epochs, seed)
    if save:
        storage.save(save, "digits", {}, network.to_arrays())

    right = network(scaled(tests)).argmax(axis=1) == truths
    per_digit = {int(digit): right[truths == digit].mean() for digit in np.unique(truths)}
    seconds = round(time.monotonic() - began, 1)
    if as_json:
        print(json.dumps({"accuracy": right.mean(), "per_digit": per_digit, "seconds": seconds}))
        return
    print(f"Accuracy {right.mean():.2%} on {len(truths):,} digits ({seconds} s)")
    for digit, accuracy in per_digit.items():
        print(f"  {digit}  {accuracy:7.2%}")


if __name__ == "__main__":
    try:
        main()
    except ModelError as failure:
        sys.exit(f"Error: {failure}")
