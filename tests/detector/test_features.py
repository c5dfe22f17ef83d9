import json
import math

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from detector.features.lexicon import Lexicon, fit_idf
from detector.features.tree import Node, fit_tree, log_odds

VECTORS = {"cat": [2, 0], "dog": [0.6, 0.8], "bus": [0, 3], "the": [-1, 0]}


@pytest.fixture(scope="module")
def lexicon():
    idf = fit_idf([["the", "cat"], ["the", "dog"], ["the", "cat", "bus"]])
    return Lexicon(idf, [*VECTORS], np.array([*VECTORS.values()], np.float32))


def idf(documents):
    return math.log(4 / (1 + documents)) + 1


def cosine(a, b):
    return np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def test_a_word_that_training_never_saw_counts_as_rare(lexicon):
    ours = lexicon.tfidf_cosines([["the", "kayak"], []], [["kayak", "cat", "cat"], ["cat"]])
    assert ours == pytest.approx([cosine([idf(3), idf(0), 0], [0, idf(0), 2 * idf(2)]), 0])


def test_the_mean_vectors_with_and_without_idf(lexicon):
    assert lexicon.mean_cosine(["cat", "bus", "kayak"], ["dog"], False) == pytest.approx(cosine([2, 3], [0.6, 0.8]))
    weighted = cosine([2 * idf(2), 3 * idf(1)], [0.6, 0.8])
    assert lexicon.mean_cosine(["cat", "bus"], ["dog"], True) == pytest.approx(weighted)
    assert lexicon.mean_cosine(["kayak"], ["dog"], True) == 0


def test_word_movers_distance_moves_all_the_mass_and_no_stop_word(lexicon):
    # Half stays on "cat". A sixth goes from "bus" to "cat", and a third from "bus" to "dog".
    distance = lexicon.movers_distance(["the", "cat", "bus"], ["cat", "cat", "dog"])
    assert distance == pytest.approx(math.sqrt(2) / 6 + math.hypot(0.6, 0.2) / 3)


def test_a_tree_read_back_from_json_decides_as_scikit_learn_does():
    random = np.random.default_rng(0)
    features, fresh = random.normal(size=(2, 400, 3))
    labels = features[:, 0] * features[:, 1] + random.normal(0, 0.2, 400) > 0
    tree = [Node(*node) for node in json.loads(json.dumps(fit_tree(features, labels)))]
    stock = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, ccp_alpha=0.003, random_state=0)
    assert np.array_equal(log_odds(tree, fresh) > 0, stock.fit(features, labels).predict(fresh))
