"""Sets per-prompt thresholds from past answers, labelled or not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import beta

from detector.calibration import Entry
from detector.interface import Prompt
from detector.thresholds import answers_needed, rank_for

# Honest answers almost never score as low as the lowest this share of mismatched ones do.
_SURELY_OFF = 0.6
# The allowance for unlabelled off-topic answers is noisy, so a prompt stands alone only with this many times more.
_UNLABELLED_FACTOR = 3


@dataclass(frozen=True)
class Past:
    """`on_topic` is None for an answer with no label."""

    prompt: Prompt
    short: bool
    score: float
    on_topic: bool | None


def estimate(history: Sequence[Past], rate: float, mismatched: Mapping[Prompt, Sequence[float]]) -> list[Entry]:
    """`mismatched` holds, for prompts with unlabelled answers, the scores of answers to other prompts.

    Prompts with too few answers share a threshold, from their own answers or, failing that, from everyone's.
    Where even those are too few, there is no entry.
    """
    entries = []
    for short in (False, True):
        band = [past for past in history if past.short == short]
        groups = defaultdict(list)
        for past in band:
            groups[past.prompt].append(past)
        small = {prompt for prompt, own in groups.items() if not _is_enough(own, rate, _UNLABELLED_FACTOR)}
        pool = [past for past in band if past.prompt in small]
        pool = pool if _is_enough(pool, rate, _UNLABELLED_FACTOR) else band
        shared = _fit(pool, rate, mismatched) if small and _is_enough(pool, rate, 1) else None
        for prompt, own in groups.items():
            if fit := shared if prompt in small else _fit(own, rate, mismatched):
                threshold, count, bound = fit
                entries.append(Entry(prompt, short, threshold, count, prompt in small and len(pool) > len(own), bound))
    return entries


def _is_enough(answers: Sequence[Past], rate: float, factor: int) -> bool:
    worth = sum(1 / factor if past.on_topic is None else past.on_topic for past in answers)
    return worth >= answers_needed(rate) - 1e-6


def _fit(
    answers: Sequence[Past], rate: float, mismatched: Mapping[Prompt, Sequence[float]]
) -> tuple[float, int, float | None]:
    """The threshold, the count behind it, and the upper bound on its false alarms."""
    honest, unknown, off = (np.sort([p.score for p in answers if p.on_topic is label]) for label in (True, None, False))
    if not len(unknown):
        rank = rank_for(rate, len(honest))
        return float(honest[rank - 1]), len(honest), float(beta.ppf(0.95, rank, len(honest) - rank + 1))

    # Below `floor`, answers are taken to be off-topic. Their number says how many more lie between it and each cut.
    decoys = np.sort(np.concatenate([mismatched[p] for p in {past.prompt for past in answers} if p in mismatched]))
    floor = decoys[int(_SURELY_OFF * len(decoys))]
    below = int((unknown < floor).sum() + (off < floor).sum())
    cuts = np.sort(np.concatenate([honest, unknown[unknown >= floor]]))
    if not len(cuts):
        return float(floor), 0, None
    ratio = np.maximum(np.searchsorted(decoys, cuts) / len(decoys) / _SURELY_OFF - 1, 0)
    # Less one standard error: an allowance that is too large would cost honest candidates.
    expected = below * ratio - np.sqrt(below * ratio * (1 + ratio)) - np.searchsorted(off[off >= floor], cuts)
    unlabelled = np.searchsorted(unknown[unknown >= floor], cuts, "right")
    honest_up_to = np.searchsorted(honest, cuts, "right") + np.maximum(unlabelled - np.maximum(expected, 0), 0)
    count = max(round(honest_up_to[-1]), 1)
    too_many = np.flatnonzero(honest_up_to > rate * (count + 1))
    first = too_many[0] if len(too_many) else len(cuts)
    return float(cuts[first - 1] if first else min(floor, cuts[0])), count, None
