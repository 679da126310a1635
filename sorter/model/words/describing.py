"""From phrases and examples to what scores photos for them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from sorter.config import Config
from sorter.model.loading import notice
from sorter.model.words.advice import doubts_about
from sorter.model.words.background import Background
from sorter.model.words.categories import Categories
from sorter.model.words.examples import Likenesses
from sorter.model.words.phrases import AMONG_ALL, AMONG_KINDS, Calibration, Contest, likeness
from sorter.model.words.space import Photos, unit
from sorter.model.words.texts import PROMPTS, embed_texts
from sorter.model.words.tree import Tree
from sorter.model.words.vocabulary import FLOWERS, SCREENS, SUBJECTS
from sorter.network import Array

Texts = tuple[str, ...]
_MEANS_MUCH_THE_SAME, _MEANS_THE_SAME = 0.5, 0.66


class _Embedded:
    """All the texts that a config needs, encoded in one go."""

    def __init__(self, config: Config, phrases: Sequence[str]) -> None:
        texts = [PROMPTS[0].format(word) for word in (*SUBJECTS, *FLOWERS)]
        texts += [prompt.format(phrase) for phrase in (*SCREENS, *phrases) for prompt in PROMPTS]
        self._rows = dict(zip(texts, embed_texts(config, "categories", texts), strict=True))

    def plain(self, words: Texts) -> Array:
        """As (words, width)."""
        return np.array([self._rows[PROMPTS[0].format(word)] for word in words])

    def prompted(self, phrases: Texts) -> Array:
        """As (phrases, prompts, width)."""
        return np.array([[self._rows[prompt.format(it)] for prompt in PROMPTS] for it in phrases])


def described_categories(
    config: Config, tree: Tree, examples: Mapping[str, Sequence[bytes]], background: Background
) -> Categories:
    phrases = {it.name: it.phrases for it in config.categories if it.phrases}
    embedded = _Embedded(config, [phrase for own in phrases.values() for phrase in own])
    _advise(config, tree, phrases, embedded)
    screenshots = [name for name, own in phrases.items() if _asks_for_screenshots(own, embedded)]
    phrases |= {name: phrases[name] + SCREENS for name in screenshots}

    contests: dict[tuple[Texts, Calibration], dict[str, Array]] = defaultdict(dict)
    for name, own in phrases.items():
        contests[_rivals_of(name)][name] = embedded.prompted(own)
    scorers: list[Contest | Likenesses] = [
        Contest(embedded.plain(words), members, calibration)
        for (words, calibration), members in contests.items()
    ]
    if examples:
        photos = {name: Photos.of(packed) for name, packed in examples.items()}
        scorers.append(Likenesses(photos, background, embedded.plain(SUBJECTS)))
    return Categories(tree, scorers, screenshots)


def _rivals_of(name: str) -> tuple[Texts, Calibration]:
    parent = name.rpartition("/")[0]
    if not parent:
        return SUBJECTS, AMONG_ALL
    return FLOWERS if "flower" in parent.casefold() else SUBJECTS, AMONG_KINDS


def _asks_for_screenshots(phrases: Texts, embedded: _Embedded) -> bool:
    """For any at all, as "screen grabs" does. "Screenshots of chats" is nearer to one kind."""
    centre = embedded.plain(SUBJECTS).mean(axis=0)
    alike = unit(embedded.plain(phrases) - centre) @ unit(embedded.plain(SCREENS) - centre).T
    needed = np.where(alike.argmax(axis=1) == 0, _MEANS_MUCH_THE_SAME, _MEANS_THE_SAME)
    return bool((alike[:, 0] >= needed).any())


def _advise(config: Config, tree: Tree, phrases: Mapping[str, Texts], embedded: _Embedded) -> None:
    doubts = doubts_about(config, [phrase for own in phrases.values() for phrase in own])
    for name, own in phrases.items():
        for phrase in filter(doubts.get, own):
            notice(f"Category {name}: {phrase!r} {doubts[phrase]}.")
        alike = likeness(embedded.plain(FLOWERS + SUBJECTS), embedded.plain(own))
        is_a_flower = alike.argmax() < len(FLOWERS) and alike.max() > _MEANS_THE_SAME
        if is_a_flower and "/" not in name and "flowers" in tree.trained:
            notice(f"Category {name} gets no photo that is judged flowers. flowers/{name} would.")
