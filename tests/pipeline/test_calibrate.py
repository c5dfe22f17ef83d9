import json

import pytest

from pipeline import OfftopicError, Prompt, Screener, calibrate, run
from pipeline.labels import check_of

COOK, TRIP = "What do you like to cook?", "Where did you go on your last holiday?"
FOODS = "rice pasta soup fish beans eggs noodles curry pancakes potatoes dumplings steak".split()
PLACES = "spain egypt peru japan italy kenya canada greece india norway mexico bali".split()
ROWS = [[f"c{n}", COOK, f"at the weekend i often make {food} for all of my family"] for n, food in enumerate(FOODS)]
ROWS += [
    [f"t{n}", TRIP, f"in the summer we flew to {place} and stayed for two weeks"] for n, place in enumerate(PLACES)
]


@pytest.fixture
def past(write_csv, tmp_path):
    def make(label):
        manifest = write_csv("past.csv", ["id", "prompt", "transcript", "label"], *([*row, label] for row in ROWS))
        run.main([str(manifest), "--out", str(tmp_path / "past")])
        return [str(tmp_path / "past"), "--out", str(tmp_path / "calibration.json"), "--false-alarm-rate"]

    return make


def test_thresholds_apply_only_to_what_was_calibrated(past, tmp_path, screener, read_csv, examples, capsys):
    calibrate.main([*past("on_topic"), "0.1"])
    assert "95% confidence" in capsys.readouterr().out
    path, text = tmp_path / "calibration.json", ROWS[0][2]
    lowest = min(float(row["score"]) for row in read_csv(tmp_path / "past/results.csv") if row["prompt"] == COOK)
    calibrated = Screener(calibration=path)
    assert calibrated.screen_text(text, COOK).threshold == lowest
    default = Screener(false_alarm_rate=0.1).screen_text(text, COOK).threshold
    for other in ("What do you hate to cook?", Prompt(COOK, context="At home."), Prompt(COOK, samples=["rice"])):
        assert calibrated.screen_text(text, other).threshold == default

    with pytest.raises(OfftopicError, match="given transcripts"):
        calibrated.screen(examples / "audio/ana_q3.m4a", COOK)
    with pytest.raises(OfftopicError, match=r"rate of 0\.1"):
        Screener(calibration=path, false_alarm_rate=0.01)
    path.write_text(json.dumps({**json.loads(path.read_text()), "detector": "another"}))
    with pytest.raises(OfftopicError, match="another detector"):
        Screener(calibration=path)


def test_too_few_answers_are_refused_with_the_count_needed(past):
    with pytest.raises(OfftopicError, match="999 honest answers, or 2,995"):
        calibrate.main([*past("on_topic"), "0.001"])


def test_another_days_decisions_are_refused_though_the_ids_are_the_same(past, write_csv):
    rows = [["c0", "on_topic", check_of(ROWS[0][2])], ["c1", "off_topic", check_of("what another candidate said")]]
    with pytest.raises(OfftopicError, match="c1 had another transcript"):
        calibrate.main([*past(""), "0.2", "--decisions", str(write_csv("d.csv", ["id", "label", "check"], *rows))])


def test_decisions_merge_into_an_unlabelled_run_which_gives_an_estimate(past, write_csv, tmp_path, capsys):
    decisions = write_csv("decisions.csv", ["id", "label"], ["c0", "on_topic"], ["t0", "off_topic"])
    calibrate.main([*past(""), "0.2", "--decisions", str(decisions)])
    shown = capsys.readouterr().out
    assert "2 of 24 answers have a reviewer's label" in shown
    assert "22 answers have no label, so this is an estimate" in shown
    assert sum(entry["answers"] for entry in json.loads((tmp_path / "calibration.json").read_text())["entries"]) > 20
