"""Makes off-topic answers out of honest ones, by giving them to other prompts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from detector.config import DEFAULT
from detector.reader import Reader
from detector.similarity import vector
from detector.text import names_no_subject
from pipeline.evaluation import EACH, SIMILARITY
from pipeline.labels import parse_label
from pipeline.responses import MISMATCH_OF, Question, Response
from runtime.arrays import Floats
from runtime.errors import OfftopicError

# These describe the prompt, so they do not follow an answer to another.
_OF_THE_PROMPT = {"context", "sample_answer", "min_words", "spoken_as", "seen"}


@dataclass(frozen=True)
class Pairing:
    """`near_duplicates` are the pairs of prompts that were kept apart, the most alike first."""

    mismatches: list[Response]
    near_duplicates: list[tuple[Question, Question]]


def is_honest(response: Response) -> bool:
    """An answer counts as on-topic unless it is labelled otherwise."""
    try:
        return parse_label(response.columns.get("label", "")) is not False
    except ValueError as error:
        raise OfftopicError(f"{response.id}: {error}") from None


def pair_with_others(
    honest: Sequence[Response], each: int = EACH, similarity: float = SIMILARITY, seed: int = 0
) -> Pairing:
    """Gives every prompt up to `each` answers to prompts whose cosine to it is under `similarity`."""
    own = defaultdict(list)
    for answer in honest:
        if answer.question:
            own[answer.question].append(answer)
    questions, cosines = list(own), _cosines(list(own))
    # "Yes, I do" is off-topic for no prompt.
    pool = [(i, a) for i, q in enumerate(questions) for a in own[q] if a.text is None or not names_no_subject(a.text)]
    owners = np.array([owner for owner, _ in pool], np.int64)
    random, mismatches = np.random.default_rng(seed), []
    for question, alike in zip(questions, cosines, strict=True):
        given = {answer.text or answer.recording for answer in own[question]}
        drawn = random.permutation(np.flatnonzero(alike[owners] < similarity))[:each]
        others = [pool[place][1] for place in sorted(drawn)]
        mismatches += [_moved(a, own[question][0], question) for a in others if (a.text or a.recording) not in given]
    if not mismatches:
        raise OfftopicError(
            "off-topic answers are made from answers to at least two unrelated prompts; add answers to another prompt"
        )
    close = sorted(np.argwhere(np.triu(cosines >= similarity, 1)).tolist(), key=lambda at: -cosines[*at])
    return Pairing(mismatches, [(questions[i], questions[j]) for i, j in close])


def _cosines(questions: Sequence[Question]) -> Floats:
    """By the shipped encoder, which sees no answer here. So every detector is tested on the same set."""
    if not questions:
        return np.zeros((0, 0), np.float32)
    readings = Reader(DEFAULT, "cpu").read([tuple(f"{q.prompt.context} {q.prompt.text}".split()) for q in questions])
    vectors = np.array([vector(reading.states) for reading in readings])
    return np.asarray(vectors @ vectors.T)


def _moved(answer: Response, host: Response, question: Question) -> Response:
    columns = {
        heading: host.columns.get(heading, "") if heading.lower() in _OF_THE_PROMPT else cell
        for heading, cell in answer.columns.items()
    }
    columns |= {"label": "off_topic", MISMATCH_OF: answer.id}
    return replace(answer, id=f"{answer.id}@{question.id}", question=question, columns=columns)
