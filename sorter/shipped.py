"""The weights, config and units that come with the program."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout keeps them beside it.
SHIPPED = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

SHIPPED_WEIGHTS = {name: SHIPPED / "weights" / f"{name}.safetensors" for name in ("default", "hue")}
