import pytest
import torch

from detector import reader
from detector.config import DEFAULT
from detector.interface import Prompt
from detector.scoring import NetworkScorer
from detector.torch_engine import TorchEngine, _shrinking

PAIRS = [
    (Prompt("What do you like to cook?"), "mostly rice with chicken and some vegetables from the garden"),
    (Prompt("Describe a journey that went wrong, and say what you did."), "the train was late"),
    (Prompt("What do you like to cook?"), "the train was late"),
]


def test_int8_agrees_with_the_torch_form_that_cuda_runs(screener, monkeypatch):
    monkeypatch.setattr(reader, "load_engine", TorchEngine)
    exact = NetworkScorer(DEFAULT, "cuda" if torch.cuda.is_available() else "cpu").score(PAIRS)
    for ours, theirs in zip(screener.detector.scorer.score(PAIRS), exact, strict=True):
        assert ours.value == pytest.approx(theirs.value, abs=0.5)
        assert ours.response_attention == pytest.approx(theirs.response_attention, abs=0.03)


def test_each_text_is_read_once_and_no_score_depends_on_another(monkeypatch):
    scorer, windows = NetworkScorer(DEFAULT, "cpu"), []
    read = scorer._reader.engine.read
    monkeypatch.setattr(scorer._reader.engine, "read", lambda batch: windows.extend(batch) or read(batch))
    together = [score.value for score in scorer.score(PAIRS)]
    assert len(windows) == 4
    assert together == [scorer.score([pair])[0].value for pair in PAIRS]


def test_a_batch_that_does_not_fit_the_gpu_is_halved():
    def double(items):
        if len(items) > 2:
            raise torch.OutOfMemoryError
        return [2 * item for item in items]

    assert _shrinking(double, range(7)) == [0, 2, 4, 6, 8, 10, 12]
