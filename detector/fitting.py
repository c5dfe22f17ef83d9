"""Finishes a trained network into a detector: its cohort, and its thresholds."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from random import Random

import numpy as np

from detector.config import COHORT
from detector.interface import Prompt, Scorer
from detector.reader import Reader
from detector.similarity import Cohort, vector
from detector.text import names_no_subject, normalise
from detector.thresholds import Tail, Thresholds, is_short
from detector.training import Pair

_PROMPTS, _ANSWERS = 2_500, 800


def fit_cohort(folder: Path, device: str, pairs: Sequence[Pair]) -> None:
    """Writes the cohort, from a seeded sample in which every source has an equal part."""
    reader, random = Reader(folder, device), Random(0)
    sources = defaultdict(list)
    for pair in random.sample(pairs, len(pairs)):
        sources[pair.source].append(pair)
    mixed = [pair for turn in zip_longest(*sources.values()) for pair in turn if pair]
    asked = list(dict.fromkeys(tuple(pair.prompt.split()) for pair in mixed))[:_PROMPTS]
    said = [normalise(pair.response).words for pair in mixed[:_ANSWERS]]
    p, r = (np.array([vector(reading.states) for reading in reader.read(texts)]) for texts in (asked, said))
    Cohort(p, r.mean(0)).save(folder / COHORT)


def fit_thresholds(scorer: Scorer, honest: Sequence[tuple[Prompt, str]]) -> Thresholds:
    """From on-topic answers that training did not see. Few are short, so the longer ones' openings stand in too."""
    long = [pair for pair in honest if not is_short(pair[1])]
    short = [pair for pair in honest if is_short(pair[1])] + shortened(long, Random(0))
    judged = [pair for pair in short if not names_no_subject(pair[1])]
    bands = ([score.weakest for score in scorer.score(pairs)] for pairs in (long, judged or short))
    return Thresholds(*((Tail.of(scores),) if scores else () for scores in bands))


def shortened(pairs: Sequence[tuple[Prompt, str]], random: Random) -> list[tuple[Prompt, str]]:
    """Each answer's first 3 to 10 words."""
    return [(prompt, " ".join(normalise(text).words[: random.randint(3, 10)])) for prompt, text in pairs]
