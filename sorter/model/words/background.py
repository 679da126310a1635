"""A thousand everyday photos as SigLIP sees them: the counter-examples that nobody has to give."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sorter.model import storage
from sorter.model.errors import ModelError
from sorter.model.words.space import KIND, Photos, unit

PATH = Path(__file__).with_name("background.safetensors")


class Background:
    def __init__(self) -> None:
        about, arrays, _ = storage.load(PATH, "background")
        if about["embedding_kind"] != KIND:
            raise ModelError(f"{PATH} is of another network: install sorter again")
        self.photos = Photos(arrays["embeddings"].astype(np.float32))
        self.is_flower = np.arange(len(self.photos)) < about["flowers"]
        self.centre = unit(self.photos.whole).mean(axis=0)

    def centred(self, photos: Photos) -> NDArray[np.float32]:
        """Rows of length 1, with what all photos share taken out."""
        return unit(unit(photos.whole) - self.centre)


def save_background(steps: NDArray[np.int8], flowers: int) -> None:
    """The first rows, `flowers` of them, are of flowers."""
    storage.save(
        PATH, "background", {"embedding_kind": KIND, "flowers": flowers}, {"embeddings": steps}
    )
