"""What every detector takes and returns."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from detector.thresholds import Thresholds
from runtime.arrays import Floats


@dataclass(frozen=True)
class Prompt:
    """`context` is the parent question, or what a picture shows. `samples` are answers known to be on-topic."""

    text: str
    context: str = ""
    samples: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        samples: Iterable[str] = [self.samples] if isinstance(self.samples, str) else self.samples
        object.__setattr__(self, "samples", tuple(samples))
        object.__setattr__(self, "text", unicodedata.normalize("NFC", self.text))


@dataclass(frozen=True)
class Score:
    """Higher is more on-topic. `terms` are the parts that add up to it.

    `rest` is the score of a long answer without its first sentence.
    The attentions, where a detector has them, hold a weight for each item of `text.split()`.
    `misheard` estimates, from the text alone, the share of its words that a recogniser got wrong.
    A `problem` says why this detector cannot judge the pair.
    """

    value: float
    rest: float | None = None
    terms: dict[str, float] = field(default_factory=dict)
    prompt_attention: Floats | None = None
    response_attention: Floats | None = None
    misheard: float = 0.0
    problem: str = ""

    @property
    def weakest(self) -> float:
        """What a threshold is applied to: neither the whole answer nor the bulk of it may fall short."""
        return self.value if self.rest is None else min(self.value, self.rest)


class Scorer(Protocol):
    @property
    def revision(self) -> str:
        """Changes whenever the scores could."""

    def score(
        self, pairs: Sequence[tuple[Prompt, str]], progress: Callable[[int], object] | None = None
    ) -> list[Score]:
        """Each score depends on its own pair alone. `progress` is told how many more pairs are done."""


@dataclass(frozen=True)
class Detector:
    scorer: Scorer
    thresholds: Thresholds
