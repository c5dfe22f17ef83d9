"""The retries, against an engine that fails as Whisper does."""

import numpy as np
import pytest
from tokenizers import Tokenizer

from asr.audio import RATE
from asr.whisper import WhisperRecogniser
from runtime.hub import locate

SENTENCE = " we went to the market and bought some fresh fish for our dinner"
WAVE = np.random.default_rng(0).normal(0, 0.1, 12 * RATE).astype(np.float32)


def recognise(script, wave=WAVE):
    """`script` maps a wave's seconds to the phrases (start, text, end) that the engine gives for it."""
    files = locate("openai/whisper-tiny")
    tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
    zero = tokenizer.token_to_id("<|notimestamps|>") + 1

    class Engine:
        def generate(self, waves, start, limit):
            tokens = []
            for begin, text, end in script(len(waves[0]) / RATE):
                ids = tokenizer.encode(text, add_special_tokens=False).ids
                tokens += [zero + round(begin * 50), *ids, zero + round(end * 50)]
            return [(tokens[:limit], -0.2)]

    return WhisperRecogniser(files, Engine()).recognise([wave])[0]


@pytest.mark.parametrize("fault", [[(0, " and then" * 80, 12)], [(0, SENTENCE, 4)], [(7, SENTENCE, 12)], []])
def test_a_loop_or_a_skip_is_retried_in_halves(fault):
    heard = recognise(lambda seconds: fault if seconds > 10 else [(0, SENTENCE, seconds)])
    assert [word.text for word in heard.words] == SENTENCE.split() * 2
    assert heard.words[-1].end == pytest.approx(12, abs=0.05)


def test_a_loop_that_will_not_break_is_cut_and_distrusted():
    heard = recognise(lambda seconds: [(0, " thank you" * 80, seconds)], WAVE[: 3 * RATE])
    assert ([word.text for word in heard.words], heard.confidence) == (["thank", "you"], 0)


def test_named_sounds_are_not_words():
    assert recognise(lambda seconds: [(0, " [Music] ♪ (sighs)", seconds)], WAVE[: 2 * RATE]).words == ()
