"""Finishes a trained network into a detector: its cohort, and its thresholds."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from random import Random

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.linear_model import RidgeCV

from detector.config import COHORT
from detector.interface import Prompt, Scorer
from detector.reader import Reader, Text
from detector.similarity import Cohort, vector
from detector.text import names_no_subject, normalise
from detector.thresholds import Tail, Thresholds, is_short
from detector.training.augment import mishear
from detector.training.pairs import Pair, grouped
from runtime.arrays import Floats

_PROMPTS, _ANSWERS, _MISHEARD = 2_500, 800, 3_000
_FEWEST = 10


def fit_cohort(folder: Path, device: str, pairs: Sequence[Pair]) -> None:
    """Writes the cohort, from a seeded sample in which every source has an equal part."""
    reader, random = Reader(folder, device), Random(0)
    sources = grouped(random.sample(pairs, len(pairs)), lambda pair: pair.source)
    mixed = [pair for turn in zip_longest(*sources.values()) for pair in turn if pair]
    asked = list(dict.fromkeys(tuple(pair.prompt.split()) for pair in mixed))[:_PROMPTS]
    said = [normalise(pair.response).words for pair in mixed[:_ANSWERS]]
    p, r = (np.array([vector(reading.states) for reading in reader.read(texts)]) for texts in (asked, said))
    errors = _fit_errors(reader, [normalise(pair.response).words for pair in mixed[:_MISHEARD]], random)
    Cohort(p, r.mean(0), np.zeros(p.shape[1] + 1, np.float32) if errors is None else errors).save(folder / COHORT)


def _fit_errors(reader: Reader, answers: Sequence[Text], random: Random) -> Floats | None:
    """A regression from an answer's mean state to its share of wrong words. None, if there are too few to trust."""
    if len(answers) < _MISHEARD // 3:
        return None
    vocabulary = [word for answer in random.sample(answers, 300) for word in answer]
    heard = [
        answer if random.random() < 0.3 else tuple(mishear(list(answer), random.uniform(0.01, 1), vocabulary, random))
        for answer in answers
    ]
    means = np.array([reading.states.mean(0) for reading in reader.read(heard)])
    fitted = RidgeCV((0.1, 1, 3, 10, 100)).fit(means, list(map(Levenshtein.normalized_distance, answers, heard)))
    return np.append(fitted.coef_, fitted.intercept_).astype(np.float32)


def fit_thresholds(scorer: Scorer, honest: Sequence[tuple[Prompt, str]]) -> Thresholds:
    """From on-topic answers that training did not see. Few are short, so the longer ones' openings stand in too."""
    long = [pair for pair in honest if not is_short(pair[1])]
    short = [pair for pair in honest if is_short(pair[1])] + openings(long, Random(0))
    judged = [pair for pair in short if not names_no_subject(pair[1])]
    long = long if len(long) >= _FEWEST else []  # the short answers' thresholds, which are lower, then serve for all
    bands = ([score.weakest for score in scorer.score(pairs)] for pairs in (long, judged or short))
    return Thresholds(*((Tail.of(scores),) if scores else () for scores in bands))


def openings(pairs: Sequence[tuple[Prompt, str]], random: Random) -> list[tuple[Prompt, str]]:
    """Each answer's first 3 to 10 words."""
    return [(prompt, " ".join(normalise(text).words[: random.randint(3, 10)])) for prompt, text in pairs]
