"""Turns a false-alarm rate into a threshold, from the scores of honest answers."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

from detector.text import normalise
from runtime.errors import OfftopicError
from runtime.files import write_atomically

MAX_RATE = 0.2
_SHORT_WORDS = 10


def answers_needed(rate: float, confidence: float | None = None) -> int:
    """How many honest answers it takes for the lowest to be a threshold for `rate`: on average, or at a confidence."""
    needed = 1 / rate - 1 if confidence is None else math.log(1 - confidence) / math.log(1 - rate)
    return math.ceil(needed - 1e-9)


def rank_for(rate: float, count: int) -> int:
    """A fresh honest answer scores below the k-th lowest of `count` with probability k / (count + 1). 0: too few."""
    return int(rate * (count + 1) + 1e-9)


@dataclass(frozen=True)
class Tail:
    """The lowest of `count` honest scores, ascending."""

    count: int
    lowest: Sequence[float]

    @classmethod
    def of(cls, scores: Sequence[float]) -> Self:
        return cls(len(scores), sorted(scores)[: max(10, rank_for(MAX_RATE, len(scores)))])

    def threshold(self, rate: float) -> float:
        """Past the lowest score, the tail is taken to fall off exponentially."""
        if rank := rank_for(rate, self.count):
            return self.lowest[rank - 1]
        scale = self.lowest[-1] - fmean(self.lowest[:-1] or self.lowest)
        return self.lowest[0] + scale * math.log(rate * (self.count + 1))


@dataclass(frozen=True)
class Thresholds:
    """Short answers score differently from the rest, so each has its own tails. The rate must hold in all of them."""

    long: tuple[Tail, ...]
    short: tuple[Tail, ...]

    def threshold(self, rate: float, short: bool) -> float:
        tails = (self.short if short else self.long) or self.long + self.short
        return min(tail.threshold(rate) for tail in tails)

    @property
    def unit(self) -> float:
        """A small step on this detector's scale of scores: about one logit, for the shipped detector."""
        return (self.threshold(MAX_RATE, False) - self.threshold(0.01, False)) / 5 or 1.0

    def __add__(self, other: Self) -> Self:
        return type(self)(self.long + other.long, self.short + other.short)

    def save(self, path: Path) -> None:
        write_atomically({path: f"{json.dumps(asdict(self))}\n".encode()})

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            data = json.loads(path.read_bytes())
            return cls(*(tuple(Tail(**tail) for tail in data[band]) for band in ("long", "short")))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise OfftopicError(f"cannot read {path}; if training was interrupted, run it again to finish") from error


def is_short(text: str) -> bool:
    return len(normalise(text)) <= _SHORT_WORDS


def check_rate(rate: float) -> float:
    if not 0 < rate <= MAX_RATE:
        raise OfftopicError(
            f"the false-alarm rate must be above 0 and at most {MAX_RATE}, as in 0.01 for 1%; not {rate:g}"
        )
    return rate
