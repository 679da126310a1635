"""Checks the text of a `layout`. `filing/layout.py` makes paths by it."""

import re

from sorter.text import did_you_mean

DATE_FIELDS = ("year", "month", "day")
FIELDS = ("label", "folder", "source", *DATE_FIELDS)
FIELD = re.compile(r"\{([^{}]*)\}")
_FOREIGN_FIELD = re.compile(r"%[YymdbB]|\b(YYYY|yyyy)(MM)?(DD)?\b|\$\{?\w+\}?|<\w+>|\{\{\w+\}\}")
"""How other programs write a field. Here it would become a folder of that very name."""
_MAX_LENGTH = 200


def checked_template(text: str) -> str:
    """The template in its plain form. Raises ValueError with the cause if it cannot be used."""
    text = FIELD.sub(_plain_field, text.strip())
    folders = [folder.strip() for folder in text.split("/") if folder.strip() not in ("", ".")]
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"past the limit of {_MAX_LENGTH} characters for a layout")
    if "\\" in text:
        raise ValueError("folders are separated by /, not by a backslash")
    if set(text) & set('"“”') or text.startswith("\u2018"):
        raise ValueError('it has stray or curly quotes; put plain " around it')
    if foreign := _FOREIGN_FIELD.search(text):
        raise ValueError(f"`{foreign[0]}` is not filled in; write fields as in {{label}}/{{year}}")
    if set(FIELD.sub("", text)) & set("{}"):
        raise ValueError("a { or } has no partner")
    if text.startswith(("/", "~")) or ".." in folders:
        raise ValueError("a leading / or ~, or a .., would leave the destination")
    if any(folder.startswith(".") or not folder.isprintable() for folder in folders):
        raise ValueError("a folder's name cannot start with a dot, or hold a control character")
    if "{label}" not in folders or text.count("{label}") > 1:
        raise ValueError("{label} must stand once, as a whole folder, as in {label}/{year}")
    return "/".join(folders)


def _plain_field(match: re.Match[str]) -> str:
    field, known = f"{{{match[1].strip().lower()}}}", [f"{{{name}}}" for name in FIELDS]
    if field not in known:
        hint = did_you_mean(field, known) or f"the fields are {' '.join(known)}"
        raise ValueError(f"unknown field {match[0]}; {hint}")
    return field
