import json
from collections import Counter

import pytest

from pipeline import OfftopicError, evaluate, mismatch, run
from pipeline.inputs import read_inputs

ANSWERS = [
    ["id", "prompt_id", "prompt", "transcript", "context", "sample_answer", "level", "seen"],
    ["1", "town", "Describe your home town.", "It is a small port with one school.", "", "", "A2", "yes"],
    ["2", "town", "Describe your home town.", "=I grew up in a big, noisy city.", "", "", "B1", "yes"],
    ["3", "twin", "Tell me about your hometown.", "A quiet village in the mountains.", "", "", "B1", "yes"],
    ["4", "soup", "How do you make it?", "I boil onions and carrots.", "Name a soup.", "With leeks.", "B2", "no"],
    ["5", "soup", "How do you make it?", "I don't know, sorry.", "Name a soup.", "With beans.", "A2", "no"],
]


def made(source, out, *options):
    assert mismatch.main([str(source), "--out", str(out), *map(str, options)]) == 0
    return read_inputs(out / "manifest.csv", out / "prompts.csv").responses


def pairs(responses):
    return {(r.columns["mismatch_of"], r.question.id) for r in responses if r.columns["label"] == "off_topic"}


def test_answers_go_to_unrelated_prompts_only(write_csv, tmp_path, capsys):
    source = write_csv("answers.csv", *ANSWERS)
    responses = made(source, tmp_path / "set")
    assert pairs(responses) == {("4", "town"), ("4", "twin"), ("1", "soup"), ("2", "soup"), ("3", "soup")}
    assert "Near-duplicates: Describe your home town. | Tell me about your hometown." in capsys.readouterr().out
    moved = next(response for response in responses if response.id == "2@soup")
    assert moved.question == read_inputs(source).responses[-1].question
    assert (moved.text, moved.columns["level"], moved.columns["seen"]) == (ANSWERS[2][3], "B1", "no")
    assert len(made(tmp_path / "set" / "manifest.csv", tmp_path / "again")) == len(responses)
    capped = pairs(made(source, tmp_path / "set", "--each", 2))
    assert Counter(prompt for _, prompt in capped)["soup"] == 2


def test_a_run_becomes_a_labelled_set_that_can_be_evaluated(write_csv, tmp_path):
    first, labelled, second = tmp_path / "first", tmp_path / "set", tmp_path / "second"
    run.main([str(write_csv("answers.csv", *ANSWERS)), "--out", str(first), "--device", "cpu"])
    reviewed = made(first, labelled, "--decisions", write_csv("decisions.csv", ["id", "label"], ["1", "off_topic"]))
    assert [r.columns["label"] for r in reviewed if r.id.startswith("1")] == ["off_topic"]
    made(first, labelled)
    run.main([str(labelled / "manifest.csv"), str(labelled / "prompts.csv"), "--out", str(second), "--device", "cpu"])
    evaluate.main([str(second)])
    detection = json.loads((second / "evaluation" / "evaluation.json").read_text())["detection"]
    assert (detection["counts"]["on_topic"], detection["counts"]["off_topic"]) == (5, 5)
    assert detection["auc"]["value"] > 0.7


def test_recordings_are_found_from_the_new_manifest(examples, tmp_path):
    responses = made(examples / "audio", tmp_path / "set", examples / "prompts.csv")
    assert ("ana_q3.m4a", "q1") in pairs(responses)
    assert all(not r.error and r.recording.source.samefile(examples / "audio" / r.id.split("@")[0]) for r in responses)


def test_an_answer_labelled_off_topic_is_kept_and_not_moved(write_csv, tmp_path):
    rows = [[*row, label] for row, label in zip(ANSWERS, ["label", "Off topic", "", "", "", ""], strict=True)]
    responses = made(write_csv("answers.csv", *rows), tmp_path / "set")
    assert [r.columns["label"] for r in responses if r.id.startswith("1")] == ["Off topic"]


def test_it_needs_two_unrelated_prompts_and_replaces_no_file(write_csv, tmp_path):
    with pytest.raises(OfftopicError, match="two unrelated prompts"):
        made(write_csv("twins.csv", *ANSWERS[:4]), tmp_path / "set")
    source = write_csv("manifest.csv", *ANSWERS)
    before = source.read_bytes()
    with pytest.raises(OfftopicError, match="would be replaced"):
        made(source, tmp_path)
    assert source.read_bytes() == before
