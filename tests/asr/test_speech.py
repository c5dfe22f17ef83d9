from importlib.metadata import distribution

import numpy as np

from asr.speech import FRAME, SILERO, SpeechDetector, load_silero
from runtime.graph import Graph


def test_the_rearranged_graph_gives_sileros_own_probabilities(speak):
    wave = np.pad(speak("I fry some onions and garlic."), 20 * FRAME)
    frames = wave[: len(wave) // FRAME * FRAME].reshape(-1, FRAME)
    original = Graph(distribution("silero-vad").locate_file(f"silero_vad/data/{SILERO}"))
    ours, theirs = (
        np.concatenate([*map(SpeechDetector(graph), np.split(frames, [1, 40]))]) for graph in (load_silero(), original)
    )
    assert theirs.min() < 0.1 and theirs.max() > 0.9
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
