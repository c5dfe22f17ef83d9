import pytest

from pipeline import OfftopicError, Prompt, mismatch
from recipes.suites import read_suites

ANSWERS = [
    ["prompt", "context", "transcript", "Level"],
    ["Describe your home town.", "", "It is a small port with one school.", "A2"],
    ["How do you make it?", "Name a soup.", "I boil onions and carrots.", "B1"],
]


def test_what_mismatch_writes_is_a_suite_and_keeps_its_contexts(write_csv, tmp_path):
    mismatch.main([str(write_csv("answers.csv", *ANSWERS)), "--out", str(tmp_path / "set")])
    (items,) = read_suites(tmp_path / "set").values()
    soup = Prompt("How do you make it?", "Name a soup.")
    assert {(item.on_topic, item.level) for item in items if item.prompt == soup} == {(True, "B1"), (False, "A2")}


def test_a_suite_with_no_off_topic_answers_is_refused(write_csv, tmp_path):
    write_csv("answers.csv", *([*row, "on_topic" if n else "label"] for n, row in enumerate(ANSWERS)))
    with pytest.raises(OfftopicError, match="both labels"):
        read_suites(tmp_path)
