"""Fits the similarity features on training answers, and a tree over them on other answers."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from detector.config import Config
from detector.features.lexicon import Lexicon, fit_idf
from detector.features.scoring import FeatureScorer, save_answers, save_features
from detector.features.tree import fit_tree
from detector.systems import ON_VECTORS, TREES, parts
from detector.text import normalise
from detector.training.pairs import SAMPLES, Pair, as_asked, grouped, unrelated
from detector.training.plan import Start
from detector.training.vectors import read_vectors, vectors_file


def fit_features(folder: Path, start: Start, pairs: Sequence[Pair], dev: Sequence[Pair], device: str) -> None:
    assert start.system
    used = parts(start.system)
    answers = [normalise(pair.response).words for pair in pairs]
    wanted = {word for words in (*answers, *(normalise(pair.prompt).words for pair in pairs)) for word in words}
    vectors = read_vectors(vectors_file(start), wanted) if set(used) & set(ON_VECTORS) else {}
    lexicon = Lexicon(fit_idf(answers), [*vectors], np.array([*vectors.values()], np.float32))
    Config(start.system).save(folder)
    tree = []
    if start.system in TREES:
        save_features(folder, lexicon, [])
        asked, random = as_asked(dev, start.system), Random(0)
        # A negative's answer is a dev answer too, unless those are all on one topic.
        cases = [
            (p, each.response) for pair, p in asked.items() for each in (pair, unrelated(pair, random, dev, pairs))
        ]
        tree = fit_tree(FeatureScorer(folder, device).features(cases), np.arange(len(cases)) % 2 == 0)
    save_features(folder, lexicon, tree)


def pool_answers(folder: Path, pairs: Sequence[Pair]) -> None:
    """Keeps the word counts of each prompt's first answers, for the response VSM in a run that gives no samples."""
    pooled: dict[str, dict[str, int]] = {
        prompt: Counter(sorted(word for pair in own[:SAMPLES] for word in normalise(pair.response).words))
        for prompt, own in grouped(pairs, lambda pair: " ".join(normalise(pair.prompt).words)).items()
    }
    save_answers(folder, pooled)
