"""The figures by which two ways of scoring the suites are compared."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detector.metrics import Scores, prompt_recalls, recall_at
from recipes.suites import Item

Suites = dict[str, list[Item]]
Scored = Mapping[str, Scores]


def recalls(items: Sequence[Item], scores: Scores) -> Scores:
    """Each prompt's part of the AOR, in percent."""
    return np.array([100 * recall for recall in prompt_recalls(_prompts(items), labels(items), scores).values()])


def headline(items: Sequence[Item], scores: Scores) -> list[float]:
    """AOR, recall at 1% false alarms, and accuracy."""
    return [recalls(items, scores).mean(), 100 * recall_at(labels(items), scores, 0.01), _accuracy(items, scores)]


def aor_gain(suites: Suites, one: Scored, other: Scored) -> tuple[float, float, float]:
    """The mean AOR of `one` less that of `other`, and its 95% interval by a paired bootstrap over prompts."""
    random = np.random.default_rng(0)
    gains = [recalls(items, one[name]) - recalls(items, other[name]) for name, items in suites.items()]
    resampled = np.mean([random.choice(gain, (5_000, len(gain))).mean(1) for gain in gains], 0)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return float(np.mean([gain.mean() for gain in gains])), low, high


def labels(items: Sequence[Item]) -> NDArray[np.bool_]:
    return np.array([item.on_topic for item in items])


def _prompts(items: Sequence[Item]) -> NDArray[Any]:
    return np.unique([f"{item.prompt.context} {item.prompt.text}" for item in items], return_inverse=True)[1]


def _accuracy(items: Sequence[Item], scores: Scores) -> float:
    """Balanced, for each prompt at the threshold that is best on the others, as in Yoon et al."""
    prompts, honest = _prompts(items), labels(items)
    below = scores[:, None] < np.quantile(scores, np.linspace(0, 1, 401))

    def balanced(rows: NDArray[np.bool_]) -> Any:
        return (1 - below[rows & honest].mean(0) + below[rows & ~honest].mean(0)) / 2

    return 100 * float(np.mean([balanced(prompts == p)[balanced(prompts != p).argmax()] for p in set(prompts)]))
