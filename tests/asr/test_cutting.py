import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from asr.audio import RATE
from asr.cutting import Cutter
from asr.speech import FRAME


def loud_is_speech(frames):
    return (np.abs(frames).max(1) > 0.1).astype(np.float32)


def cut(wave, chunk, longest):
    cutter = Cutter(loud_is_speech, longest)
    return [
        *(p for start in range(0, len(wave), chunk) for p in cutter.feed(wave[start : start + chunk])),
        *cutter.finish(),
    ]


def recording(runs):
    """From the lengths, in frames, of each pause and the speech after it."""
    speech = np.concatenate([np.repeat([False, True], run) for run in runs])
    return np.repeat(speech * np.float32(0.5), FRAME), np.flatnonzero(speech)


RUNS = st.lists(st.tuples(st.integers(0, 400), st.integers(8, 900)), min_size=1, max_size=8)


@given(RUNS, st.integers(3_000, 400_000), st.sampled_from([5, 20, 30]))
def test_all_speech_is_kept_once_in_order_whatever_the_chunks(runs, chunk, longest):
    wave, speech = recording(runs)
    pieces = cut(wave, chunk, longest)
    frames = np.round(np.concatenate([piece.times for piece in pieces]) * RATE / FRAME).astype(int)
    assert (np.diff(frames) > 0).all()
    assert set(speech) <= set(frames)
    assert len(frames) <= len(speech) + 6 * len(runs)
    assert all(piece.seconds <= longest for piece in pieces)
    assert [p.times.tolist() for p in pieces] == [p.times.tolist() for p in cut(wave, len(wave), longest)]


def test_the_cut_falls_in_the_longest_pause_and_times_stay_those_of_the_original():
    wave, _ = recording([(0, 250), (10, 100), (100, 100), (10, 300)])
    first, second = cut(wave, RATE, 20)
    assert first.original_time(first.seconds) < 365 * FRAME / RATE
    assert abs(second.original_time(1.0) - (458 * FRAME / RATE + 1)) < 0.01
