"""Tells when the network cannot make much of a phrase."""

import unicodedata

from sorter.model.encoders.siglip.text import LENGTH, Tokenizer

_MOST_TOKENS = LENGTH - 10  # The rest is for the prompt around it, and the end mark.


def is_unreadable(phrase: str) -> bool:
    """Whether it has no letter or digit of the alphabet that the network was trained on."""
    return not any(
        char.isascii() and char.isalnum() for char in unicodedata.normalize("NFD", phrase)
    )


def doubt_about(phrase: str, tokenizer: Tokenizer) -> str:
    """What to tell the user after the phrase itself. Empty if all is well."""
    if len(tokenizer.tokens(phrase)) > _MOST_TOKENS:
        return "is too long: the model reads only the first 40 words or so"
    if is_unreadable(phrase) or any(char.isalpha() and not char.isascii() for char in phrase):
        return "may not be English, which is the only language that the model knows well"
    return ""
