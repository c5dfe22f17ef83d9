import itertools

import numpy as np
import pytest
from safetensors.numpy import load_file

from detector.training import checkpoint
from detector.training.pairwise import Pairwise
from pipeline import OfftopicError, Screener, calibrate, run
from recipes import training_speed
from recipes.pairs import read_pairs
from recipes.train import main

TOPICS = {
    "what do you cook": "rice pasta soup fish beans eggs",
    "which sport do you play": "tennis football golf hockey rugby squash",
    "where do you travel": "spain egypt peru japan italy kenya",
}


@pytest.fixture
def pairs(write_csv):
    rows = [
        [p, "usually {} or {}".format(*two)] for p, w in TOPICS.items() for two in itertools.permutations(w.split(), 2)
    ]
    return write_csv("pairs.csv", ["prompt", "response"], *rows)


@pytest.fixture
def vectors(tmp_path):
    words, random = " ".join(TOPICS.values()).split(), np.random.default_rng(0)
    lines = [f"{len(words)} 16", *(" ".join([word, *map(str, random.normal(size=16))]) for word in words)]
    (tmp_path / "vectors.txt").write_text("\n".join(lines))
    return tmp_path / "vectors.txt"


def train(*arguments):
    return main([*map(str, arguments), "--device", "cpu"])


def gap(detector):
    screener = Screener(detector=detector, device="cpu")
    on, off = (
        screener.screen_text(text, "what do you cook") for text in ("usually fish or eggs", "usually golf or rugby")
    )
    return on.score - off.score


def test_the_published_form_learns_and_a_resumed_run_ends_the_same(pairs, vectors, tmp_path, monkeypatch):
    options = [pairs, "--vectors", vectors, "--shuffled", "--out"]
    train(*options, tmp_path / "whole")
    assert gap(tmp_path / "whole") > 2

    calls, loss = [], Pairwise.loss

    def interrupted(objective, batch, random):
        calls.append(batch)
        if len(calls) == 15:
            raise KeyboardInterrupt
        return loss(objective, batch, random)

    monkeypatch.setattr(checkpoint, "_INTERVAL", 0)
    monkeypatch.setattr(Pairwise, "loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(*options, tmp_path / "resumed")
    with pytest.raises(OfftopicError, match="other data or settings"):
        train(*options, tmp_path / "resumed", "--seed", 1)
    train(*options, tmp_path / "resumed")
    assert calls[15] == calls[14] != calls[0]
    whole, resumed = (load_file(tmp_path / name / "weights.safetensors") for name in ("whole", "resumed"))
    assert all(np.array_equal(whole[name], resumed[name]) for name in whole)


@pytest.mark.parametrize("start", [[], ["--encoder", "sentence-transformers/all-MiniLM-L6-v2"]])
def test_an_encoder_is_tuned_and_the_result_screens(pairs, tmp_path, start):
    train(pairs, *start, "--out", tmp_path / "mine")
    assert gap(tmp_path / "mine") > (3 if start else gap(None))


@pytest.mark.parametrize("system", ["att-rnn", "wmd", "tree-all", "response-vsm"])
def test_a_published_system_saves_no_pickle_and_screens(system, pairs, vectors, tmp_path, write_csv, read_csv):
    options = ["--vectors", vectors, "--epochs", 2][: {"wmd": 2, "response-vsm": 0}.get(system)]
    train(pairs, "--system", system, *options, "--out", tmp_path / "mine")
    assert {path.suffix for path in (tmp_path / "mine").rglob("*.*")} == {".json", ".safetensors"}
    manifest = write_csv(
        "new.csv", ["prompt", "transcript"], ["What do you cook?", "rice and fish"], ["Any pets?", "two old dogs"]
    )
    run.main([str(manifest), "--detector", str(tmp_path / "mine"), "--out", str(tmp_path / "results")])
    known, new = read_csv(tmp_path / "results" / "results.csv")
    assert known["status"] in ("on_topic", "off_topic") and np.isfinite(float(known["score"]))
    assert (new["status"] == "error" and "sample_answer" in new["reason"]) == (system == "response-vsm")
    with pytest.raises(OfftopicError, match="give every answer a label"):
        calibrate.main([str(tmp_path / "results"), "--out", str(tmp_path / "calibration.json")])


def test_the_response_vsm_knows_the_held_out_prompts_too(pairs, tmp_path):
    train(pairs, "--system", "response-vsm", "--disjoint", "prompt", "--out", tmp_path / "mine")
    screener = Screener(detector=tmp_path / "mine", device="cpu")
    assert all(screener.screen_text(words, prompt).score > 0.3 for prompt, words in TOPICS.items())


def test_both_sides_of_the_training_race_take_the_same_pairs(pairs, vectors, capsys):
    training_speed.main([str(pairs), "--vectors", str(vectors), "--batch", "6", "--count", "12", "--device", "cpu"])
    ours, published, _ = capsys.readouterr().out.splitlines()
    assert "12 pairs, with answers of 4 words" in ours and "12 pairs, with answers of 4 words" in published


def test_training_stops_three_epochs_after_its_best_and_keeps_that_one(pairs, vectors, tmp_path, monkeypatch):
    for name, epochs in (("stopped", 20), ("brief", 2)):
        losses = iter([0.6, 0.4, 0.5, 0.45, 0.41, 0.1])
        monkeypatch.setattr(Pairwise, "dev_loss", lambda objective, losses=losses: next(losses))
        train(pairs, "--vectors", vectors, "--epochs", epochs, "--out", tmp_path / name)
        assert len(list(losses)) == (1 if name == "stopped" else 4)
    assert len({(tmp_path / name / "weights.safetensors").read_bytes() for name in ("stopped", "brief")}) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--system", "wmd", "--epochs", 3], "trains no network"),
        (["--system", "question-vsm", "--vectors", "glove.txt"], "no word vectors"),
        (["--batch", 1], "--batch: expected a whole number of 4 or more"),
        (["--learning-rate", 5], "--learning-rate: expected a number between 0 and 1"),
    ],
)
def test_an_option_that_cannot_apply_is_named(options, message, pairs, tmp_path):
    with pytest.raises(OfftopicError, match=message):
        train(pairs, *options, "--out", tmp_path / "mine")


def test_only_our_own_flags_keep_a_row_from_training(write_csv):
    statuses = ["graded"] * 20 + ["on_topic", "off_topic", "unclear"]
    rows = [[f"question {n % 2}", f"answer {n}", status] for n, status in enumerate(statuses)]
    assert len(read_pairs(write_csv("pairs.csv", ["prompt", "response", "status"], *rows))) == 21


def test_training_refuses_a_used_folder_and_too_little_data(pairs, tmp_path, write_csv):
    with pytest.raises(OfftopicError, match="not empty"):
        train(pairs, "--out", tmp_path)
    with pytest.raises(OfftopicError, match="two prompts"):
        train(write_csv("few.csv", ["prompt", "response"], ["Why?", "Because."]), "--out", tmp_path / "mine")
