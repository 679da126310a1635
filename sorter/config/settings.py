"""What the config can set, and the folders that are used where it is silent."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class ConfigError(Exception):
    """The config, or a folder that it names, is wrong. The message is a sentence for the user."""


def _xdg(variable: str, default: str) -> Path:
    base = os.environ.get(variable, "")
    return (Path(base) if os.path.isabs(base) else Path.home() / default) / "sorter"


def user_config_path() -> Path:
    return _xdg("XDG_CONFIG_HOME", ".config") / "config.yaml"


def cache_folder() -> Path:
    return Path(os.environ.get("CACHE_DIRECTORY") or _xdg("XDG_CACHE_HOME", ".cache"))


def _state_folder() -> Path:
    return Path(os.environ.get("STATE_DIRECTORY") or _xdg("XDG_STATE_HOME", ".local/state"))


class Category(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    """Its label, which is its folder in the destination, such as `flowers/roses`."""
    phrases: tuple[str, ...] = ()
    examples: Path | None = None
    """A folder of photos, in place of phrases."""


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    incoming: Annotated[tuple[Path, ...], Field(min_length=1)]
    destination: Path
    weights: Path
    threshold: Annotated[float, Field(ge=0, le=1)]
    categories: tuple[Category, ...] = ()
    action: Literal["move", "copy", "link", "symlink", "tag"] | None = None
    layout: str
    only: tuple[str, ...] = ()
    """Labels, as they were typed. Empty for all."""
    exclude: tuple[str, ...] = ()
    settle_seconds: Annotated[float, Field(ge=0, le=86400)]
    state: Path = Field(default_factory=_state_folder)
    workers: Annotated[int, Field(ge=1, le=256)] | None = None
    pretrained: Path | None = None

    file: Path | None = None
    """None when there is no config file."""
    lines: dict[str, int] = {}
    """The line of each key that the file sets."""
    variables: dict[str, str] = {}
    """The environment variables that its paths use."""
    options: dict[str, str] = {}
    """For each key that the command line overrules, the option that does."""

    def error(self, key: str, cause: object) -> ConfigError:
        if key in self.options:
            return error_at(None, None, self.options[key], cause)
        return error_at(self.file, self.lines.get(key), key, cause)


KEYS = [key for key in Config.model_fields if key not in ("file", "lines", "variables", "options")]


def error_at(file: Path | None, line: int | None, key: str, cause: object) -> ConfigError:
    place = f"{file}, line {line}" if line else file
    return ConfigError(": ".join(str(part) for part in (place, key, cause) if part))
