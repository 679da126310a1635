"""The only place that connects to anything: it asks huggingface.co for a published file."""

import os
import sys
import threading
from concurrent.futures import Future
from logging import ERROR
from pathlib import Path

from sorter.model.encoders.pretrained import FILE, Pretrained
from sorter.model.errors import ModelError

_PATIENCE_SECONDS = 3


def _quieten() -> None:
    # Read as the library loads. Xet is a second client, with telemetry and logs of its own.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1")
    from huggingface_hub.utils import logging

    logging.set_verbosity(ERROR)  # It would warn twice of each retry.


def is_at_hand(network: Pretrained) -> bool:
    """Whether the file is in the hub's own cache, or the hub promptly says that it has it."""
    _quieten()
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    if isinstance(try_to_load_from_cache(network.repository, FILE, revision=network.revision), str):
        return True
    url = hf_hub_url(network.repository, FILE, revision=network.revision)
    has_answered: Future[bool] = Future()

    def ask() -> None:
        try:
            get_hf_file_metadata(url, token=False, timeout=_PATIENCE_SECONDS)
        except Exception:  # The hub passes on the errors of whichever client it uses.
            has_answered.set_result(False)
        else:
            has_answered.set_result(True)

    # On a thread, since no timeout of the client's covers looking up a name.
    threading.Thread(target=ask, daemon=True).start()
    try:
        return has_answered.result(_PATIENCE_SECONDS)
    except TimeoutError:
        return False


def download(network: Pretrained) -> Path:
    """The published parameters in the hub's own cache, with the network's extras beside them.

    Each is fetched unless it is there and whole. On a terminal, the client draws a progress bar.
    """
    _quieten()
    size = f"{network.download_megabytes} MB"
    print(f"Preparing {network.repository} (a download of {size}, needed once).", file=sys.stderr)
    return {name: _downloaded(network, name) for name in network.files}[FILE]


def _downloaded(network: Pretrained, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    repository, cause = network.repository, "its checksum differs"
    for again in (False, True):
        try:
            # The file is public, and a stored login would only tell the hub who is asking.
            path = hf_hub_download(
                repository, name, revision=network.revision, force_download=again, token=False
            )
        except Exception as error:  # The hub passes on the errors of whichever client it uses.
            cause = str(error.__cause__ or error).partition("\n")[0] or type(error).__name__
            break
        if network.is_published_as(Path(path), name):
            return Path(path)
    files = " and ".join(network.files)
    raise ModelError(
        f"cannot download {repository} from huggingface.co ({cause}). Ways out:\n"
        "  - connect to the internet once, and try again;\n"
        f"  - copy its {files} from another machine, and set `pretrained: THAT_FOLDER`;\n"
        f"  - or {network.way_around}."
    )
