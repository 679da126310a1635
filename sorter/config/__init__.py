"""The YAML config."""

from sorter.config.reading import (
    DEFAULTS,
    load_config,
    reload_config,
    resolve_path,
    resolve_weights,
)
from sorter.config.settings import KEYS, Config, ConfigError, cache_folder, user_config_path

__all__ = [
    "DEFAULTS",
    "KEYS",
    "Config",
    "ConfigError",
    "cache_folder",
    "load_config",
    "reload_config",
    "resolve_path",
    "resolve_weights",
    "user_config_path",
]
