"""Yoon et al.'s cross-validation: a tree is fitted on all the prompts but one, and tested on that one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from detector.features.tree import fit_tree, log_odds
from detector.metrics import Scores, f_score, ratio
from recipes.reproduce.data import Data


@dataclass(frozen=True)
class Counts:
    """For each prompt: how many answers of each kind it had, and how many of each were flagged."""

    each: Scores
    caught: Scores
    false_alarms: Scores

    @property
    def accuracies(self) -> Scores:
        return (self.caught + self.each - self.false_alarms) / (2 * self.each)

    def pooled(self) -> list[float]:
        """Accuracy, and the precision, recall and F of the off-topic class."""
        each, caught, alarms = (np.array(counts.sum()) for counts in (self.each, self.caught, self.false_alarms))
        figures = (caught + each - alarms) / (2 * each), ratio(caught, caught + alarms), caught / each
        return [float(figure) for figure in (*figures, f_score(caught, each - caught, alarms, 1))]


def cross_validate(data: Data, features: Scores) -> Counts:
    """`features` is (test rows, features), from systems that were trained on none of those rows."""
    counts = []
    for fitted, tested in folds(data):
        flagged = log_odds(fit_tree(features[fitted], data.on_topic[fitted]), features[tested]) < 0
        honest = data.on_topic[tested]
        counts.append((honest.sum(), flagged[~honest].sum(), flagged[honest].sum()))
    return Counts(*np.array(counts, np.float64).T)


def folds(data: Data) -> Iterator[tuple[list[int], list[int]]]:
    """The rows to fit on and to test on. Each prompt's are balanced, and no answer is on both sides, in any role."""
    balanced = []
    for rows in data.rows.values():
        kinds = ([r for r in rows if data.on_topic[r] == kind and not data.is_sample[r]] for kind in (True, False))
        balanced.append([row for both in zip(*kinds, strict=False) for row in both])
    for tested in filter(None, balanced):
        texts = {data.items[row].text for row in tested}
        fitted = [row for rows in balanced for row in rows if data.items[row].text not in texts]
        if len(set(data.on_topic[fitted])) == 2:
            yield fitted, tested
