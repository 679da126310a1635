"""SigLIP base (Zhai et al., Google): a picture tower and a text tower that share one space."""

from sorter.model.encoders.pretrained import Parameters, Pretrained
from sorter.model.encoders.siglip.picture import PATCH, PictureTower
from sorter.model.encoders.siglip.text import TOKENIZER
from sorter.model.storage import Arrays


def _convert(parameter: Parameters) -> Arrays:
    from sorter.model.encoders.siglip.graph import convert  # Loads onnx, which no worker needs.

    return convert(parameter)


SIGLIP_BASE = Pretrained(
    title="SigLIP",
    repository="google/siglip-base-patch16-224",
    revision="7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    sha256="2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    download_megabytes=813,
    width=768,
    sides=range(PATCH, 224 + 1, PATCH),
    convert=_convert,
    conversion="int8-1",
    load=PictureTower,
    parts=("picture", "text", "tokenizer", "tokens"),
    extras=((TOKENIZER, "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec"),),
    way_around="do without `categories` and `sorter find`, which alone need it",
)
