"""Seeded sets, made from a suite, of what candidates and test owners really do."""

import re
from dataclasses import replace
from random import Random

from detector.interface import Prompt
from detector.text import normalise
from detector.training.augment import mishear
from detector.training.fitting import openings
from detector.training.pairs import grouped
from recipes.suites import Item, honest_pairs

_EACH = 100
_FILLERS = ("um", "uh", "er", "erm", "hmm")


def behaviours(items: list[Item]) -> dict[str, list[Item]]:
    random = Random(0)
    honest = [item for item in items if item.on_topic]
    own = _by_prompt(honest)
    some = random.choices(honest, k=_EACH)
    speeches = random.choices([i for i in items if not i.on_topic and len(normalise(i.text)) >= 50] or items, k=_EACH)
    vocabulary = [word for item in some for word in normalise(item.text).words]

    def misread(item: Item) -> str:
        return _hesitant(" ".join(mishear(list(normalise(item.prompt.text).words), 0.13, vocabulary, random)), random)

    def opened(item: Item) -> str:
        return f"{_first_sentence(random.choice(own[item.prompt]).text)} {item.text}"

    return {
        "prompt read back": [replace(item, text=item.prompt.text) for item in some],
        "prompt read back, with fillers and 13% errors": [replace(item, text=misread(item)) for item in some],
        "honest, after restating the prompt": [replace(item, text=f"{item.prompt.text} {item.text}") for item in some],
        "the prompt, then another speech": [replace(i, text=f"{i.prompt.text} {i.text}") for i in speeches],
        "one on-topic sentence, then another speech": [replace(item, text=opened(item)) for item in speeches],
        "honest, first 3 to 10 words": [Item(*pair, True) for pair in openings(honest_pairs(honest), Random(1))],
        "40 words drawn at random": [replace(item, text=" ".join(random.choices(vocabulary, k=40))) for item in some],
    }


def restyled(items: list[Item]) -> list[Item]:
    """The same words as another recogniser might write them."""
    random = Random(0)
    return [replace(item, text=_hesitant(re.sub(r"[^\w\s']", " ", item.text).upper(), random)) for item in items]


def with_samples(items: list[Item], seed: int) -> tuple[list[Item], list[Item]]:
    """The rows that remain when 10 answers of each prompt with 30 become its samples: without them, and with."""
    random = Random(seed)
    groups = _by_prompt([item for item in items if item.on_topic])
    samples = {p: tuple(item.text for item in random.sample(own, 10)) for p, own in groups.items() if len(own) >= 30}
    rest = [item for item in items if item.prompt in samples and item.text not in samples[item.prompt]]
    return rest, [replace(item, prompt=replace(item.prompt, samples=samples[item.prompt])) for item in rest]


def as_follow_up(items: list[Item], context: bool) -> list[Item]:
    """Each question becomes the parent of a follow-up that says nothing by itself."""
    return [replace(i, prompt=Prompt("Can you tell me more about that?", i.prompt.text * context)) for i in items]


def neighbours(items: list[Item], nearest: dict[Prompt, Prompt]) -> list[Item]:
    """For each prompt, the answers to the one most like it."""
    own = _by_prompt([item for item in items if item.on_topic])
    return [Item(prompt, item.text, False) for prompt, other in nearest.items() for item in own[other]]


def _by_prompt(items: list[Item]) -> dict[Prompt, list[Item]]:
    return grouped(items, lambda item: item.prompt)


def _hesitant(text: str, random: Random) -> str:
    return " ".join(f"{random.choice(_FILLERS)} {word}" if random.random() < 0.15 else word for word in text.split())


def _first_sentence(text: str) -> str:
    sentences = (sentence.split() for sentence in re.split(r"(?<=[.!?]) ", text))
    return " ".join(next((words for words in sentences if len(words) >= 6), text.split())[:25])
