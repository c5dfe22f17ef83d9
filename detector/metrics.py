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


def auc(on_topic: Labels, scores: Scores, weights: NDArray[Any]) -> Scores:
    """The chance that an on-topic answer outscores an off-topic one, a tie counting half.

    `weights` is (resamples, answers). The result has a value a resample: NaN if it lacks either kind of answer.
    """
    honest = np.flatnonzero(on_topic)[np.argsort(scores[on_topic])]
    below = np.pad(weights[:, honest].cumsum(1), ((0, 0), (1, 0)))
    first, last = (np.searchsorted(scores[honest], scores[~on_topic], side) for side in ("left", "right"))
    wins = below[:, -1:] - (below[:, first] + below[:, last]) / 2
    return ratio((wins * weights[:, ~on_topic]).sum(1), below[:, -1] * weights[:, ~on_topic].sum(1))


def det_curve(on_topic: Labels, scores: Scores) -> tuple[Scores, Scores]:
    """The shares of false alarms and of misses, as the threshold rises through every score."""
    thresholds = np.append(np.unique(scores), np.inf)
    honest, off = (np.searchsorted(np.sort(scores[kind]), thresholds) / kind.sum() for kind in (on_topic, ~on_topic))
    return honest, 1 - off


def f_score(caught: Scores, missed: Scores, false_alarms: Scores, beta: float) -> Scores:
    """From counts. A `beta` under 1 makes a false alarm cost more than a miss."""
    weighted = (1 + beta**2) * caught
    return ratio(weighted, weighted + beta**2 * missed + false_alarms)


def precision_at(prevalence: float, recall: Scores, false_alarms: Scores) -> Scores:
    """The share of flags that are right, where `prevalence` of all answers are off-topic."""
    return ratio(prevalence * recall, prevalence * recall + (1 - prevalence) * false_alarms)


def ratio(part: NDArray[Any], whole: NDArray[Any]) -> Scores:
    """NaN where the whole is nothing."""
    return np.asarray(part / np.where(whole == 0, np.nan, whole), np.float64)
