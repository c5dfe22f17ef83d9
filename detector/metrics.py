"""The papers' measures of a detector. `on_topic` is a boolean array, and a higher score is more on-topic."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
Labels = NDArray[np.bool_]


def recall_at(on_topic: Labels, scores: Scores, false_alarms: float) -> float:
    """Off-topic recall at the highest threshold that flags no more than this share of the on-topic answers."""
    honest = np.sort(scores[on_topic])
    return float(np.mean(scores[~on_topic] < honest[int(false_alarms * len(honest))]))


def prompt_recalls(prompts: NDArray[Any], on_topic: Labels, scores: Scores) -> dict[Any, float]:
    """Each prompt's off-topic recall at 0.999 on-topic recall, for the prompts that have both kinds of answer."""
    order = np.argsort(prompts, kind="stable")
    names, starts = np.unique(prompts[order], return_index=True)
    groups = zip(names.tolist(), np.split(order, starts[1:]), strict=False)
    return {n: recall_at(on_topic[g], scores[g], 0.001) for n, g in groups if 0 < on_topic[g].sum() < len(g)}


def aor(recalls: NDArray[np.float64]) -> float:
    return float(recalls.mean())


def prr3(recalls: NDArray[np.float64]) -> float:
    return float((recalls > 0.3).mean())
