"""Training data: on-topic answers, how they are split, and how negatives are drawn within a split."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from detector.interface import Prompt
from detector.systems import RESPONSE_VSM, parts
from runtime.errors import OfftopicError

SAMPLES = 10
_FEWEST_TOPICS, _DRAWS = 10, 50
_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Pair:
    """An on-topic answer. Prompts of one `topic` are related, and a batch is drawn from one `source`."""

    prompt: str
    response: str
    topic: str
    source: str = ""
    speaker: str = ""

    def is_related(self, other: "Pair") -> bool:
        return self.topic == other.topic or self.prompt == other.prompt


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def split(pairs: Sequence[Pair], share: float, seed: int, disjoint: Collection[str]) -> tuple[list[Pair], list[Pair]]:
    """(kept, held out), which share no `prompt`, no `speaker`, or neither, as `disjoint` says.

    For both, the answers that would join the two sides are dropped. With neither, prompts are still kept apart where
    there are ten topics, so that what is fitted on the held-out answers suits new prompts too.
    """
    random = Random(seed)

    def some(values: Iterable[_Key], part: float) -> frozenset[_Key]:
        """Groups differ in size, so they are drawn again until they hold about that part of the answers."""
        sizes, misses = Counter(values), {}
        fewest = 2 if len(sizes) >= _FEWEST_TOPICS else 1  # so that the held-out side has negatives of its own
        for _ in range(_DRAWS):
            drawn = frozenset(random.sample(list(sizes), max(fewest, round(part * len(sizes)))))
            misses[drawn] = abs(sum(sizes[group] for group in drawn) / (part * sizes.total()) - 1)
            if misses[drawn] < 0.5:
                break
        return min(misses, key=misses.__getitem__)

    by_prompt = "prompt" in disjoint or (not disjoint and len({pair.topic for pair in pairs}) >= _FEWEST_TOPICS)
    kept, held = list(pairs), list(pairs)
    if by_prompt:
        topics = some((pair.topic for pair in pairs), share)
        held = [pair for pair in pairs if pair.topic in topics]
        prompts = {pair.prompt for pair in held}  # one wording may stand under two topics
        kept = [pair for pair in pairs if pair.prompt not in prompts]
    if "speaker" in disjoint or not by_prompt:
        owner: dict[Pair, Hashable] = {pair: ("speaker" in disjoint and pair.speaker) or pair for pair in pairs}
        chosen = some((owner[pair] for pair in held), 1 / 3 if by_prompt else share)
        kept, held = [p for p in kept if owner[p] not in chosen], [p for p in held if owner[p] in chosen]
    if not any(not pair.is_related(kept[0]) for pair in kept):
        raise OfftopicError("once some answers are held out, fewer than two prompts are left; add prompts or speakers")
    return kept, held


def unrelated(pair: Pair, random: Random, *pools: Sequence[Pair]) -> Pair:
    """A pair on another topic, from the first pool that has one."""
    for pool in pools:
        if not (drawn := random.choice(pool)).is_related(pair):
            return drawn
        if others := [other for other in pool if not other.is_related(pair)]:
            return random.choice(others)
    return pair


def as_answered(asked: dict[Pair, Prompt]) -> list[tuple[Prompt, str]]:
    return [(prompt, pair.response) for pair, prompt in asked.items()]


def as_asked(pairs: Sequence[Pair], system: str | None) -> dict[Pair, Prompt]:
    """Each pair's prompt. For a system that needs samples they are its other answers, or else the pair is left out."""
    if RESPONSE_VSM not in parts(system or ""):
        return {pair: Prompt(pair.prompt) for pair in pairs}
    asked = {
        pair: Prompt(prompt, samples=tuple(other.response for other in own[: SAMPLES + 1] if other != pair)[:SAMPLES])
        for prompt, own in grouped(pairs, lambda pair: pair.prompt).items()
        for pair in own
        if len(own) > 1
    }
    if not asked:
        raise OfftopicError("the response VSM needs several answers to each prompt; add more")
    return asked
