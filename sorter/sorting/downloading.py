"""Whether the network behind words has yet to be fetched, and fetching it with progress."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path

from sorter.config import Config, cache_folder
from sorter.model.encoders.fetching import load_part
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.model.errors import ModelError
from sorter.model.words.preparing import prepare_network

_POLL_SECONDS = 0.3


def megabytes_to_download(config: Config) -> int:
    """0 if the network is in the cache, or is to be taken from a folder."""
    if config.pretrained:
        return 0
    try:
        load_part(SIGLIP_BASE, cache_folder(), "tokenizer")  # The smallest of its parts.
    except ModelError:
        return SIGLIP_BASE.download_megabytes
    return 0


def download(config: Config, progress: Callable[[int, int], None]) -> None:
    """`progress` hears of megabytes. It must not raise, since a download cannot be stopped."""
    ended, total = Future[None](), SIGLIP_BASE.download_megabytes

    def prepare() -> None:
        try:
            prepare_network(config)
        except Exception as error:
            ended.set_exception(error)
        else:
            ended.set_result(None)

    threading.Thread(target=prepare, daemon=True).start()
    while not wait([ended], _POLL_SECONDS).done:
        progress(min(total, _megabytes_so_far()), total)
    ended.result()


def _megabytes_so_far() -> int:
    """The hub's client tells its progress only to a terminal, so watch its files grow."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folder = Path(HF_HUB_CACHE, "--".join(["models", *SIGLIP_BASE.repository.split("/")]), "blobs")
    size = 0
    for file in folder.glob("*"):
        with contextlib.suppress(OSError):  # It is renamed once it is whole.
            size += file.stat().st_size
    return round(size / 1e6)
