"""Makes the shipped background: `python -m sorter.training.background FLOWERS OTHERS`."""

import random
import sys
from pathlib import Path

from sorter.config import load_config
from sorter.model import embeddings
from sorter.model.words.background import save_background
from sorter.model.words.preparing import prepare_network
from sorter.training.embedding import embed_photos

_FLOWERS, _OTHERS = 128, 896


def chosen(flowers: Path, others: Path) -> list[str]:
    """The same photos each time, so that a benchmark can leave them out."""
    rng, wanted = random.Random(0), ((flowers, _FLOWERS), (others, _OTHERS))
    return [str(it) for top, count in wanted for it in rng.sample(sorted(top.glob("*.jpg")), count)]


def main(flowers: Path, others: Path) -> None:
    prepare_network(config := load_config())
    packed = []
    for result in embed_photos(chosen(flowers, others), config):
        if isinstance(result, Exception):
            raise result
        packed.append(result)
    save_background(embeddings.steps(packed), _FLOWERS)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
