"""From the config's categories to what scores photos for them."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from sorter.config import Config
from sorter.model import embeddings
from sorter.model.classifier import Model
from sorter.model.corrections import Corrections
from sorter.model.identity import Identity
from sorter.model.labels import THRESHOLD, Verdict
from sorter.model.ledger import Ledger
from sorter.model.loading import notice
from sorter.model.words.advice import doubt_about, is_unreadable
from sorter.model.words.background import Background
from sorter.model.words.categories import Categories
from sorter.model.words.examples import Likenesses
from sorter.model.words.lessons import CategoryLesson
from sorter.model.words.phrases import AMONG_ALL, AMONG_KINDS, Calibration, Contest, likeness
from sorter.model.words.space import NAME, Offsets, Photos
from sorter.model.words.texts import PROMPTS, embed_texts, load_tokenizer
from sorter.model.words.tree import Numbers, Tree
from sorter.model.words.vocabulary import FLOWERS, SUBJECTS
from sorter.network import Array

_REVISION = 1
"""Raise it with any change to how categories are scored, so that `resort` scores them again."""
_MEANS_THE_SAME = 0.5


def require_readable(config: Config) -> None:
    for category in config.categories:
        for phrase in filter(is_unreadable, category.phrases):
            raise config.error(
                "categories",
                f"the model knows only English, and can make nothing of {phrase!r}. Any name"
                f" will do with English words after it, as in `{category.name}: [a cat, a dog]`",
            )


def with_categories(
    model: Model,
    config: Config,
    tree: Tree,
    examples: Mapping[str, Sequence[bytes]],
    ledger: Ledger,
    seen: Corrections,
) -> Model:
    """`examples` has the embeddings of each category that is shown by some.

    `seen` has SigLIP's embeddings of the corrections in the `ledger`.
    """
    background = Background()
    categories = _untaught(config, tree, examples, background)
    packed = {key: embeddings.packed(photo.embeddings[NAME]) for key, photo in seen.items()}
    taught = [(ledger[key], it) for key, it in packed.items() if ledger[key].label in tree.labels]
    if taught:
        lesson = CategoryLesson(
            tree, taught, background, _background_labels(categories, background)
        )
        categories = replace(categories, lesson=lesson)
    described = [(it.name, it.phrases, examples.get(it.name)) for it in config.categories]
    words = hashlib.sha256(ascii([_REVISION, described, taught]).encode()).hexdigest()[:12]
    identity = Identity.parse(model.identity)._replace(words=words)
    corrected = _corrected(model, packed, background)
    return replace(model, identity=str(identity), categories=categories, corrected=corrected)


def _corrected(
    model: Model, packed: Mapping[str, bytes], background: Background
) -> dict[str, Offsets] | None:
    by_label = defaultdict(list)
    for key, label in model.corrections.items():
        if key not in packed:
            return None
        by_label[label].append(packed[key])
    return {
        label: Offsets(background.centred(Photos.of(photos)), background.centre)
        for label, photos in by_label.items()
    }


def _untaught(
    config: Config, tree: Tree, examples: Mapping[str, Sequence[bytes]], background: Background
) -> Categories:
    phrases = {
        category.name: category.phrases for category in config.categories if category.phrases
    }
    vocabularies, prompted = _encoded(phrases, config)
    tokenizer = load_tokenizer(config)
    for name, own in phrases.items():
        for phrase in own:
            if doubt := doubt_about(phrase, tokenizer):
                notice(f"Category {name}: {phrase!r} {doubt}.")
        if (
            "/" not in name
            and "flowers" in tree.trained
            and _is_a_flower(prompted[name], vocabularies)
        ):
            notice(f"Category {name} gets no photo that is judged flowers. flowers/{name} would.")

    contests: dict[tuple[tuple[str, ...], Calibration], dict[str, Array]] = defaultdict(dict)
    for name in phrases:
        contests[_rivals_of(name)][name] = prompted[name]
    scorers: list[Contest | Likenesses] = [
        Contest(vocabularies[words], members, calibration)
        for (words, calibration), members in contests.items()
    ]
    if examples:
        photos = {name: Photos.of(packed) for name, packed in examples.items()}
        scorers.append(Likenesses(photos, background, vocabularies[SUBJECTS]))
    screenshots = [
        name for name in phrases if _is_screenshots(prompted[name], vocabularies[SUBJECTS])
    ]
    return Categories(tree, scorers, screenshots)


def _encoded(
    phrases: Mapping[str, Sequence[str]], config: Config
) -> tuple[dict[tuple[str, ...], Array], dict[str, Array]]:
    """Each vocabulary as (words, width), and each category as (phrases, prompts, width)."""
    groups = [[PROMPTS[0].format(word) for word in words] for words in (SUBJECTS, FLOWERS)]
    groups += [[prompt.format(it) for it in own for prompt in PROMPTS] for own in phrases.values()]
    rows = embed_texts(config, "categories", [text for group in groups for text in group])
    subjects, flowers, *parts = np.split(rows, np.cumsum([len(group) for group in groups])[:-1])
    shaped = [part.reshape(-1, len(PROMPTS), rows.shape[1]) for part in parts]
    return {SUBJECTS: subjects, FLOWERS: flowers}, dict(zip(phrases, shaped, strict=True))


def _rivals_of(name: str) -> tuple[tuple[str, ...], Calibration]:
    parent = name.rpartition("/")[0]
    if not parent:
        return SUBJECTS, AMONG_ALL
    return FLOWERS if "flower" in parent.casefold() else SUBJECTS, AMONG_KINDS


def _is_a_flower(prompted: Array, vocabularies: Mapping[tuple[str, ...], Array]) -> bool:
    alike = likeness(np.vstack([vocabularies[FLOWERS], vocabularies[SUBJECTS]]), prompted[:, 0])
    return bool(alike.argmax() < len(FLOWERS) and alike.max() > 0.7)


def _is_screenshots(prompted: Array, subjects: Array) -> bool:
    alike = likeness(subjects, prompted[:, 0])
    return SUBJECTS[alike.argmax()] == "a screenshot" and bool(alike.max() >= _MEANS_THE_SAME)


def _background_labels(plain: Categories, background: Background) -> Callable[[str], Numbers]:
    tree, margins = plain.tree, plain.margins(background.photos)

    @cache
    def background_labels(trained: str) -> Numbers:
        verdicts = tree.verdicts([Verdict(trained, 0, 0)] * len(margins), margins, THRESHOLD)
        return np.array([tree.number[verdict.label] for verdict in verdicts])

    return background_labels
