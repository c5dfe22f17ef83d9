"""What is trained, from what, and for how long."""

from dataclasses import dataclass
from pathlib import Path

from detector.config import Config


@dataclass(frozen=True)
class Start:
    """A published `system`, on the word `vectors` of a file or else of `encoder`.

    With no system, it is the shipped design on `encoder`, or else a trained `detector` to be tuned. A tree takes its
    Siamese CNN from `detector`, if one is given that was trained on the same pairs with the same schedule.
    """

    system: str | None = None
    encoder: str | None = None
    vectors: Path | None = None
    detector: Path | None = None


@dataclass(frozen=True)
class Schedule:
    """`batch` counts answers. `shuffled` adds the shuffled-word negatives, and `disjoint` is that of `split`."""

    epochs: int
    learning_rate: float
    batch: int
    seed: int = 0
    shuffled: bool = False
    disjoint: tuple[str, ...] = ()


def is_pairwise(start: Start) -> bool:
    """Whether a network is trained on word vectors, as published, and not on a sentence encoder."""
    return bool(start.system or (start.detector and not Config.load(start.detector).has_cohort))


def usual_schedule(start: Start, answers: int) -> Schedule:
    if is_pairwise(start):
        # The published batch is 512 answers, which would leave an epoch of a small corpus only a few steps.
        return Schedule(20, 2e-3, min(max(answers // 100, 16), 512))
    return Schedule(2, 2e-4, 32) if start.detector else Schedule(1, 5e-4, 32)
