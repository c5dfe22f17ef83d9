"""A decision tree, fitted by scikit-learn and kept as plain data, since its own form is a pickle."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from detector.metrics import Labels, Scores


class Node(NamedTuple):
    """A leaf has -1 for its children. `odds` is the log-odds of on-topic among the answers that reached it."""

    feature: int
    threshold: float
    below: int
    above: int
    odds: float


def fit_tree(features: Scores, on_topic: Labels) -> list[Node]:
    """Splits by information gain and prunes, as C4.5 does, though by cost and complexity."""
    tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, ccp_alpha=0.003, random_state=0)
    fitted = tree.fit(features, on_topic).tree_
    counts = fitted.value[:, 0] * fitted.n_node_samples[:, None]
    odds = [math.log((on + 1) / (off + 1)) for off, on in counts]
    columns = (fitted.feature, fitted.threshold, fitted.children_left, fitted.children_right)
    return list(map(Node, *(column.tolist() for column in columns), odds))


def log_odds(tree: Sequence[Node], features: Scores) -> Scores:
    results = []
    for row in features.astype(np.float32).tolist():  # the precision that it was fitted at
        node = tree[0]
        while node.below >= 0:
            node = tree[node.below if row[node.feature] <= node.threshold else node.above]
        results.append(node.odds)
    return np.array(results, np.float64)
