"""Has workers put photos into SigLIP's space."""

from collections.abc import Iterator, Sequence
from functools import partial

from sorter.config import Config, cache_folder
from sorter.imaging import open_photo
from sorter.model.words.space import PhotoEmbedder
from sorter.workers.pool import Workers
from sorter.workers.process import Failure


def embed_photos(paths: Sequence[str], config: Config) -> Iterator[bytes | Failure]:
    """Each photo's packed embedding, in order. The network must have been prepared."""
    if paths:
        embedder = partial(PhotoEmbedder, cache_folder())
        with Workers(embedder, config.workers, at_most=len(paths)) as workers:
            yield from workers.map(_embed, paths)


def _embed(embedder: PhotoEmbedder, path: str) -> bytes:
    with open_photo(path) as photo:
        return embedder(photo)
