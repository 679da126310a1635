"""A weights file: everything needed to turn a picture into four outputs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from sorter.imaging import Pixels
from sorter.model import dinov2, storage
from sorter.model.errors import ModelError
from sorter.model.labels import Labels
from sorter.model.patches import ArticlePatchNetwork, PatchNetwork
from sorter.network import Array, Network


@dataclass(frozen=True)
class FirstStages:
    """Picture to features. Nothing here is trained on labels."""

    patch_network: PatchNetwork | ArticlePatchNetwork
    looks: tuple[int, ...] = ()
    """DINOv2's input sizes, quickest first. Empty without DINOv2."""

    @property
    def sides(self) -> tuple[int, ...]:
        return self.looks or (self.patch_network.side,)

    def features(self, picture: Pixels, side: int, pretrained: dinov2.Dinov2 | None) -> Array:
        patches = self.patch_network(picture)
        if pretrained is None:
            return patches
        is_closer = np.array([side > self.looks[0]], np.float32)
        return np.concatenate([pretrained(picture, side), patches, is_closer])


@dataclass(frozen=True)
class Weights:
    recipe: str
    labels: Labels
    first: FirstStages
    mean: Array
    scale: Array
    second: Network
    """Standardised features to one score a label."""
    unsure: tuple[float, float] = (0, 0)
    """A quick look whose margin falls in this range gets a closer one."""
    landmarks: storage.Arrays = field(default_factory=dict)
    """Some training photos' DINOv2 features by look, and their `labels`. See `lessons`."""
    training: dict[str, Any] = field(default_factory=dict)

    def standardised(self, features: Array) -> Array:
        return (features - self.mean) / self.scale

    def output(self, features: Array) -> Array:
        return self.labels.output(self.second(self.standardised(features)[None]).ravel())

    def save(self, path: Path) -> None:
        about = {
            "recipe": self.recipe,
            "labels": self.labels.names,
            "patterns": self.labels.patterns.tolist(),
            "pretrained": dinov2.IDENTITY if self.first.looks else None,
            "looks": self.first.looks,
            "unsure": self.unsure,
            "training": self.training,
        }
        arrays = {
            "mean": self.mean,
            "scale": self.scale,
            **storage.prefixed("patches.", self.first.patch_network.arrays),
            **storage.prefixed("second.", self.second.to_arrays()),
            **storage.prefixed("landmarks.", self.landmarks),
        }
        storage.save(path, "weights", about, arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises ModelError unless the file is whole and its parts fit together."""
        about, arrays = storage.load(path, "weights")
        try:
            patch_network = ArticlePatchNetwork if about["recipe"] == "article" else PatchNetwork
            low, high = about["unsure"]
            weights = cls(
                about["recipe"],
                Labels(tuple(about["labels"]), np.array(about["patterns"], np.float32)),
                FirstStages(
                    patch_network(storage.under("patches.", arrays)), tuple(about["looks"])
                ),
                arrays["mean"],
                arrays["scale"],
                Network.from_arrays(storage.under("second.", arrays)),
                (float(low), float(high)),
                storage.under("landmarks.", arrays),
                about["training"],
            )
            if weights.first.looks and about["pretrained"] != dinov2.IDENTITY:
                raise ModelError("it needs a pretrained network that this sorter does not have")
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise ModelError("it holds numbers that are not finite")
            weights._check_shapes()
        except ModelError as error:
            raise ModelError(f"{path}: {error}") from None
        except (LookupError, TypeError, ValueError) as error:
            raise ModelError(f"{path} is damaged: its parts do not fit together") from error
        return weights

    def _check_shapes(self) -> None:
        looks = self.first.looks
        if any(side % dinov2.PATCH or not 0 < side <= 518 for side in looks):
            raise ValueError(looks)
        if not 32 <= self.first.patch_network.side <= 518:
            raise ValueError(self.first.patch_network.side)
        features = self.first.patch_network(np.zeros((8, 8, 3), np.uint8))
        if looks:
            features = np.zeros(dinov2.FEATURES + len(features) + 1, np.float32)
        scores = self.second(self.standardised(features)[None])
        if scores.size != len(self.labels.names) or not np.isfinite(scores).all():
            raise ValueError(scores.shape)
