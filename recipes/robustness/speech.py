"""The audio of the experiment: a sample of the answers, spoken by Piper where they have no recording."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from asr.audio import RATE, AudioError, Recording, Wave, digest, wav_bytes
from asr.decoding import decode
from detector.text import count_words, has_words
from detector.training.pairs import grouped
from pipeline.responses import Response
from recipes.robustness.degradations import Degradation
from recipes.voices import VOICES, spoken_file
from runtime.errors import OfftopicError

_A_PROMPT = 10


def draw_sample(honest: Sequence[Response], size: int, most_words: int, seed: int) -> list[Response]:
    """Recorded answers if there are any, and else those short enough to speak.

    AOR turns on a prompt's worst honest answer, so the sample takes several answers to each of a few prompts.
    """
    recorded = [answer for answer in honest if answer.recording]
    usable = recorded or [answer for answer in honest if 0 < count_words(answer.text or "") <= most_words]
    random, groups = Random(seed), list(grouped(usable, lambda answer: answer.question).values())
    random.shuffle(groups)
    for group in groups:
        random.shuffle(group)
    each = max(1, min(_A_PROMPT, size // 2))
    groups.sort(key=lambda group: len(group) < each)
    turns = [(place // each, answer) for group in groups for place, answer in enumerate(group)]
    return [answer for _, answer in sorted(turns, key=lambda turn: turn[0])[:size]]


def spoken(answer: Response, place: int, folder: Path) -> Response:
    """The answer with a recording. The voices take turns, and what they have said before is kept in `folder`."""
    if answer.recording:
        return answer
    # Piper would spell out "mhmm" letter by letter.
    text = " ".join(item for item in (answer.text or "").split() if count_words(item) or not has_words(item))
    return replace(answer, recording=Recording(spoken_file(text, VOICES[place % len(VOICES)], folder)))


def degraded(recording: Recording, degradation: Degradation, seed: int, path: Path) -> Recording:
    """Writes a degraded copy. The same audio and seed give the same bytes, so the store knows them again."""
    try:
        random = np.random.default_rng([seed, int(digest(recording.source), 16), round(recording.start * RATE)])
        path.write_bytes(wav_bytes(degradation.apply(_samples(recording), random), RATE))
    except AudioError as error:
        raise OfftopicError(f"cannot degrade {recording.source!s}: {error}") from error
    return Recording(path)


def _samples(recording: Recording) -> Wave:
    parts, position = [np.zeros(0, np.float32)], 0
    for chunk in decode(recording.source):
        parts.append(recording.within(chunk, position)[1].copy())
        position += chunk.samples.shape[1]
        if recording.ends_by(position):
            break
    return np.concatenate(parts)
