"""Puts a label into XMP sidecars as a keyword, and takes it out again. Nothing here writes."""

from sorter.filing.keywords.errors import SidecarError
from sorter.filing.keywords.sidecars import sidecars_for
from sorter.filing.keywords.tagging import reverted, with_keyword

__all__ = ["SidecarError", "reverted", "sidecars_for", "with_keyword"]
