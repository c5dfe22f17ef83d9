"""Turns a false-alarm rate into a threshold, from the scores of honest answers."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from detector.text import normalise
from runtime.errors import OfftopicError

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
    lowest: tuple[float, ...]

    @classmethod
    def of(cls, scores: Sequence[float]) -> Self:
        return cls(len(scores), tuple(sorted(scores)[: rank_for(MAX_RATE, len(scores))]))

    def threshold(self, rate: float) -> float:
        rank = rank_for(rate, self.count)
        if not rank:
            raise OfftopicError(
                f"a false-alarm rate of {rate:g} takes {answers_needed(rate)} honest answers to set, and this detector "
                f"has {self.count}; use --false-alarm-rate {math.ceil(1e4 / (self.count + 1)) / 1e4:g} or more"
            )
        return self.lowest[rank - 1]


@dataclass(frozen=True)
class Thresholds:
    """Short answers score differently from the rest, so each has its own honest scores."""

    long: Tail
    short: Tail

    def threshold(self, rate: float, short: bool) -> float:
        return (self.short if short else self.long).threshold(rate)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            data = json.loads(path.read_bytes())
            return cls(*(Tail(data[band]["count"], tuple(data[band]["lowest"])) for band in ("long", "short")))
        except (OSError, ValueError, KeyError) as error:
            raise OfftopicError(f"cannot read {path}; if training was interrupted, run it again to finish") from error


def is_short(text: str) -> bool:
    return len(normalise(text)) <= _SHORT_WORDS


def check_rate(rate: float) -> float:
    if not 0 < rate <= MAX_RATE:
        raise OfftopicError(
            f"the false-alarm rate must be above 0 and at most {MAX_RATE}, as in 0.01 for 1%; not {rate:g}"
        )
    return rate
