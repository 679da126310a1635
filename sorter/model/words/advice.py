"""Tells when the network cannot make much of a phrase."""

import unicodedata
from collections.abc import Sequence

from sorter.config import Config
from sorter.model.encoders.siglip.text import LENGTH, Tokenizer
from sorter.model.words.space import unit
from sorter.model.words.texts import embed_texts, load_tokenizer

_MOST_TOKENS = LENGTH - 10  # The rest is for the prompt around it, and the end mark.
_TOKENS_AN_ENGLISH_WORD = 1.5
_FOREIGN_FROM = 0.2
# The network sets foreign words apart even where it does not know what they mean.
_TRANSLATIONS = {
    "ein deutsches Wort": "a German word",
    "Haus Garten Wasser": "house garden water",
    "die Kinder spielen": "the children play",
    "un mot en français": "a word in French",
    "maison jardin voiture": "house garden car",
    "una palabra en español": "a word in Spanish",
    "casa coche comida": "house car meal",
    "una parola italiana": "an Italian word",
    "strada cucina bambini": "street kitchen children",
    "een Nederlands woord": "a Dutch word",
    "uma palavra portuguesa": "a Portuguese word",
    "ett svenskt ord": "a Swedish word",
}


def is_unreadable(phrase: str) -> bool:
    """Whether it has no letter or digit of the alphabet that the network was trained on."""
    plain = unicodedata.normalize("NFD", phrase)
    return not any(char.isascii() and char.isalnum() for char in plain)


def doubts_about(config: Config, phrases: Sequence[str]) -> dict[str, str]:
    """For each phrase that may not work, what to tell the user after quoting it."""
    tokenizer, doubts = load_tokenizer(config), {}
    for phrase in phrases:
        if len(tokenizer.tokens(phrase)) > _MOST_TOKENS:
            doubts[phrase] = "is too long: the model reads only the first 40 words or so"
        elif _seems_foreign(config, phrase, tokenizer):
            doubts[phrase] = "may not be English, the only language that the model knows well"
    return doubts


def _seems_foreign(config: Config, phrase: str, tokenizer: Tokenizer) -> bool:
    if is_unreadable(phrase) or any(char.isalpha() and not char.isascii() for char in phrase):
        return True
    # The tokenizer breaks up foreign words, but rare English ones too.
    if len(tokenizer.tokens(phrase)) <= _TOKENS_AN_ENGLISH_WORD * len(phrase.split()):
        return False
    rows = embed_texts(config, "languages", [phrase, *_TRANSLATIONS, *_TRANSLATIONS.values()])
    foreign, english = rows[1:].reshape(2, len(_TRANSLATIONS), -1).mean(axis=1)
    return bool(unit(rows[0] - english) @ unit(foreign - english) > _FOREIGN_FROM)


def require_readable(config: Config) -> None:
    for category in config.categories:
        for phrase in filter(is_unreadable, category.phrases):
            raise config.error(
                "categories",
                f"the model knows only English, and can make nothing of {phrase!r}. Any name"
                f" will do with English words after it, as in `{category.name}: [a cat, a dog]`",
            )
