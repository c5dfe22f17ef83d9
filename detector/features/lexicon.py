"""What the features know of words: their idf and their vectors, and the similarities that follow from those."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from detector.metrics import Scores
from runtime.arrays import Floats

Text = Sequence[str]

# Hashed, so that a word which training never saw, as a new prompt's subject often is, counts as rare and is not lost.
_HASHER = HashingVectorizer(analyzer=list, n_features=2**20, norm=None, alternate_sign=False)
_APART = 2**0.5  # the distance of unrelated unit vectors
_MOST_MOVED = 1_000  # distinct words; the transport problem grows with the cube of their number


def fit_idf(texts: Sequence[Text]) -> Floats:
    return np.asarray(TfidfTransformer().fit(_HASHER.transform(texts)).idf_, np.float32)


class Lexicon:
    """A word with no vector is left out of the measures that need one."""

    def __init__(self, idf: Floats, words: list[str], vectors: Floats) -> None:
        self.idf, self.words, self.vectors = idf, words, vectors
        self._places = {word: place for place, word in enumerate(words)}
        self._weights = idf[_HASHER.transform([[word] for word in words]).indices] if words else idf[:0]

    def tfidf_cosines(self, ones: Sequence[Text], others: Sequence[Text]) -> Scores:
        return np.asarray(self._tfidf(ones).multiply(self._tfidf(others)).sum(1)).ravel()

    def mean_cosine(self, one: Text, other: Text, weighted: bool) -> float:
        a, b = (
            ((self._weights[places, None] if weighted else 1) * self.vectors[places]).sum(0, dtype=np.float64)
            for places in map(self._known, (one, other))
        )
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) or 1))

    def movers_distance(self, one: Text, other: Text) -> float:
        """Between unit vectors, as gensim computes it. Stop words are left out, unless a text has no others."""
        from ot import emd2

        bags = []
        for text in (one, other):
            known = self._known([word for word in text if word not in ENGLISH_STOP_WORDS]) or self._known(text)
            if not known:
                return _APART
            places, counts = np.unique(known, return_counts=True)
            common = np.argsort(-counts, kind="stable")[:_MOST_MOVED]
            vectors = self.vectors[places[common]]
            bags.append((counts[common] / counts[common].sum(), vectors / _lengths(vectors)))
        (a, from_vectors), (b, to_vectors) = bags
        return float(emd2(a, b, cdist(from_vectors, to_vectors), numItermax=10**7))

    def _tfidf(self, texts: Sequence[Text]) -> Any:
        counts = _HASHER.transform(texts)
        counts.data *= self.idf[counts.indices]
        return normalize(counts)

    def _known(self, text: Text) -> list[int]:
        return [self._places[word] for word in text if word in self._places]


def _lengths(vectors: Floats) -> Any:
    return np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
