"""Gets SigLIP ready for a config. Workers import `space`, and are spared the config's libraries."""

from sorter.config import Config, cache_folder
from sorter.model.encoders.fetching import prepare
from sorter.model.encoders.siglip import SIGLIP_BASE
from sorter.model.errors import ModelError


def prepare_network(config: Config) -> None:
    """Download and convert the network, or take it from `pretrained`, unless it is cached."""
    try:
        prepare(SIGLIP_BASE, cache_folder(), config.pretrained)
    except ModelError as error:
        key = "pretrained" if config.pretrained else "categories" if config.categories else ""
        raise config.error(key, error) from None
