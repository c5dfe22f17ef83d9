"""What the systems are trained and tested on."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from detector.interface import Prompt
from detector.metrics import Labels
from detector.training.pairs import SAMPLES, Pair, grouped
from recipes.corpus import training_pairs, written_pairs
from recipes.suites import Item, read_suites
from runtime.errors import OfftopicError

_QUICK_ANSWERS, _QUICK_PROMPTS, _QUICK_NEGATIVES = 300, 8, 10


@dataclass(frozen=True)
class Data:
    """`held_out` sets the thresholds. `items` are the test rows, and `seen` marks those with familiar prompts."""

    training: list[Pair]
    held_out: list[Pair]
    items: list[Item]
    seen: list[bool]

    @cached_property
    def on_topic(self) -> Labels:
        return np.array([item.on_topic for item in self.items])

    @cached_property
    def rows(self) -> dict[Prompt, list[int]]:
        """Each prompt's rows, in a seeded order."""
        rows = defaultdict(list)
        for row in Random(0).sample(range(len(self.items)), len(self.items)):
            rows[self.items[row].prompt].append(row)
        return rows

    @cached_property
    def samples(self) -> dict[Prompt, list[int]]:
        """The honest rows that the response VSM is given, and so is not tested on: ten a prompt, or half."""
        honest = {prompt: [row for row in rows if self.on_topic[row]] for prompt, rows in self.rows.items()}
        return {prompt: rows[: min(SAMPLES, len(rows) // 2)] for prompt, rows in honest.items()}

    @cached_property
    def is_sample(self) -> Labels:
        return np.isin(np.arange(len(self.items)), [row for rows in self.samples.values() for row in rows])

    def cases(self, with_samples: bool) -> list[tuple[Prompt, str]]:
        asked = {
            prompt: replace(prompt, samples=tuple(self.items[row].text for row in rows if with_samples))
            for prompt, rows in self.samples.items()
        }
        return [(asked[item.prompt], item.text) for item in self.items]


def read_data(folder: Path, files: Sequence[Path], seen: Collection[str]) -> Data:
    suites = read_suites(folder)
    if unknown := set(seen) - suites.keys():
        raise OfftopicError(f"--seen-suites names {min(unknown)}, but the suites are {', '.join(suites)}")
    items = [item for own in suites.values() for item in own]
    if len({item.prompt for item in items if item.on_topic} & {i.prompt for i in items if not i.on_topic}) < 3:
        raise OfftopicError(f"{folder} needs three prompts with both labels; pipeline.mismatch makes such a suite")
    tested = {item.text for item in items}
    training, held_out = (
        [pair for pair in pairs if pair.response not in tested]
        for pairs in (training_pairs(files), written_pairs(held_out=True))
    )
    return Data(training, held_out, items, [name in seen for name, own in suites.items() for _ in own])


def quick_data() -> Data:
    """A few hundred model-written answers. A seen prompt has half of its answers in training."""
    random = Random(0)
    known, new = (
        [own for own in grouped(written_pairs(held_out), lambda pair: pair.prompt).values() if len(own) >= 4]
        for held_out in (False, True)
    )
    known, new = random.sample(known, _QUICK_ANSWERS // 4), random.sample(new, 3 * _QUICK_PROMPTS)
    seen, unseen = [own[:2] for own in known[:_QUICK_PROMPTS]], new[:_QUICK_PROMPTS]
    tested = [pair for own in (*seen, *unseen) for pair in own]
    items, flags = [], []
    for own in (*seen, *unseen):
        others = random.sample([pair for pair in tested if not pair.is_related(own[0])], _QUICK_NEGATIVES)
        items += [Item(Prompt(own[0].prompt), pair.response, pair in own) for pair in (*own, *others)]
        flags += [own in seen] * (len(own) + len(others))
    training = [replace(pair, source="") for own in known for pair in own if pair not in tested]
    return Data(training, [pair for own in new[_QUICK_PROMPTS:] for pair in own], items, flags)
