"""The figures by which two ways of scoring the suites are compared."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from detector.metrics import Scores, prompt_recalls, ratio, recall_at
from pipeline.evaluation.intervals import Estimate, bootstrap
from recipes.suites import Item

Suites = dict[str, list[Item]]
Scored = Mapping[str, Scores]


def recalls(items: Sequence[Item], scores: Scores) -> Scores:
    """Each prompt's part of the AOR, in percent."""
    return np.array([100 * recall for recall in prompt_recalls(_prompts(items), labels(items), scores).values()])


def headline(items: Sequence[Item], scores: Scores) -> list[float]:
    """AOR, recall at 1% false alarms, and accuracy."""
    return [recalls(items, scores).mean(), 100 * recall_at(labels(items), scores, 0.01), _accuracy(items, scores)]


def aor_gain(suites: Suites, one: Scored, other: Scored) -> Estimate:
    """The mean AOR of `one` less that of `other`, with its interval by a paired bootstrap over prompts."""
    gains = [(recalls(items, one[name]) - recalls(items, other[name])) / 100 for name, items in suites.items()]
    edges = np.cumsum([*map(len, gains)])

    def measure(draws: Scores) -> dict[str, Scores]:
        by_suite = zip(np.split(draws, edges[:-1], 1), gains, strict=True)
        return {"gain": np.mean([ratio(drawn @ gain, drawn.sum(1)) for drawn, gain in by_suite], 0)}

    return bootstrap(measure, edges[-1], edges[-1])["gain"]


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
