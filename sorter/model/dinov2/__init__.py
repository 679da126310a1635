"""DINOv2-small (Oquab et al., Meta AI), the pretrained first stage."""

from sorter.model.dinov2.cache import IDENTITY, prepare
from sorter.model.dinov2.session import FEATURES, PATCH, Dinov2

__all__ = ["FEATURES", "IDENTITY", "PATCH", "Dinov2", "prepare"]
