"""Finds speeches that were given more than once, in time that grows as n log n."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

_FEWEST_WORDS = 20  # shorter answers coincide by chance
_ALIKE = 0.6  # the share of words in common and in order; two recognitions of one speech seldom agree on all
_RUN, _FEWEST_SHARED = 4, 2
_COMPARED = 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def find_repeats(texts: Iterable[Sequence[str]]) -> list[list[int]]:
    """Groups of places in `texts` whose words are much the same."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    coded = [array("I", map(numbers.__getitem__, text if len(text) >= _FEWEST_WORDS else ())) for text in texts]
    originals = list(range(len(coded)))
    for later, earlier in _likely_pairs(coded):
        if originals[later] == later and Indel.normalized_similarity(coded[later], coded[earlier]) >= _ALIKE:
            originals[later] = originals[earlier]
    groups = defaultdict(list)
    for place, original in enumerate(originals):
        groups[original].append(place)
    return [group for group in groups.values() if len(group) > 1]


def _likely_pairs(coded: Sequence["array[int]"]) -> Iterator[tuple[int, int]]:
    """Each text in turn, with the few earlier ones that share most runs of words with it.

    A run links a text only to the last one that had it, so a thousand copies make a thousand pairs, not half a million.
    """
    runs, owners = _runs(coded)
    order = np.argsort(runs, kind="stable")
    runs, owners = runs[order], owners[order]
    linked = (runs[1:] == runs[:-1]) & (owners[1:] != owners[:-1])
    pairs, shared = np.unique(
        owners[1:][linked].astype(np.int64) * len(coded) + owners[:-1][linked], return_counts=True
    )
    pairs, shared = pairs[shared >= _FEWEST_SHARED], shared[shared >= _FEWEST_SHARED]
    later, earlier = np.divmod(pairs[np.lexsort((-shared, pairs // len(coded)))], len(coded))
    best = np.arange(len(later)) - np.searchsorted(later, later) < _COMPARED
    return zip(later[best].tolist(), earlier[best].tolist(), strict=True)


def _runs(coded: Sequence["array[int]"]) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    words = np.frombuffer(b"".join(coded), np.uint32)
    owners = np.repeat(np.arange(len(coded), dtype=np.int32), list(map(len, coded)))
    runs = np.zeros(max(len(words) - _RUN + 1, 0), np.uint64)
    for offset in range(_RUN):
        runs = runs * _MIXER + words[offset : offset + len(runs)]
    within = owners[: len(runs)] == owners[_RUN - 1 :]
    return runs[within], owners[: len(runs)][within]
