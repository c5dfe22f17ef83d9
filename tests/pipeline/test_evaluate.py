import json
import subprocess
import sys
from random import Random

import pytest

from pipeline import OfftopicError, Status, evaluate
from pipeline.evaluation.detection import Case, measure_detection
from pipeline.tables import format_table

ON, OFF = "on_topic", "off_topic"


@pytest.fixture
def results(tmp_path):
    """Writes a run's folder from rows, so that every score and status is known."""

    def write(rows):
        rows = [{"id": f"r{n}", "prompt_id": "a", "status": ON, "score": 1, **row} for n, row in enumerate(rows)]
        prompts = {row["prompt_id"]: {"text": f"Tell me about {row['prompt_id']}."} for row in rows}
        (tmp_path / "run.json").write_text(json.dumps({"format": 1, "prompts": prompts}))
        (tmp_path / "results.csv").write_bytes(format_table([*dict.fromkeys(k for row in rows for k in row)], rows))
        return tmp_path

    return write


def evaluated(folder, *options):
    assert evaluate.main([str(folder), *map(str, options)]) == 0
    return json.loads((folder / "evaluation" / "evaluation.json").read_text())


def labelled():
    rows = [
        ("a", ON, ON, 5), ("a", ON, ON, 3), ("a", ON, "unclear", 4), ("a", ON, "no_speech", None),
        ("a", OFF, OFF, 1), ("a", OFF, ON, 3),
        ("b", ON, ON, 6), ("b", ON, OFF, 1),
        ("b", OFF, OFF, 1), ("b", OFF, OFF, 1.5), ("b", OFF, "too_short", 0), ("b", OFF, OFF, 1.5),
        ("b", "", OFF, -9),
    ]  # fmt: skip
    return [dict(zip(("prompt_id", "label", "status", "score"), row, strict=True), threshold=2) for row in rows]


def test_detection_figures_match_a_count_by_hand(results, capsys):
    folder = results(labelled())
    detection = evaluated(folder, "--prevalence", 0.1)["detection"]
    expected = {
        "aor": (1 / 2 + 1 / 4) / 2,
        "prr3": 1 / 2,
        "auc": (6 + 6 + 6 + 5.5 + 2) / 30,
        "recall": 4 / 6,
        "false_alarms": 3 / 6,
        "accuracy": 7 / 12,
        "precision": 4 / 7,
        "f1": 2 / (7 / 4 + 6 / 4),
        "f0.5": 1.25 * (4 / 7) * (4 / 6) / (0.25 * 4 / 7 + 4 / 6),
        "precision_at_prevalence": (0.1 * 4 / 6) / (0.1 * 4 / 6 + 0.9 * 3 / 6),
    }
    assert {name: detection[name]["value"] for name in expected} == pytest.approx(expected)
    assert (detection["spread"]["aor"]["min"], detection["spread"]["aor"]["max"]) == (0.25, 0.5)
    shown = capsys.readouterr().out
    assert "11 answers that have one (91.7%)" in shown
    assert "1 more have no label" in shown
    assert {path.name for path in (folder / "evaluation").glob("*.png")} == {"det.png", "prompts.png"}


def test_wer_counts_empty_and_failed_rows_but_not_mismatched_copies(results):
    rows = [
        {"file": "1.wav", "candidate": "ana", "reference": "I am fifty", "transcript": "Um, I'm 50."},
        {"file": "2.wav", "candidate": "ana", "reference": "", "transcript": "thank you"},
        {"file": "3.wav", "candidate": "007", "reference": "never heard at all", "status": "error", "score": None},
        {"file": "1.wav", "candidate": "ana", "reference": "I am fifty", "transcript": "no", "mismatch_of": "r0"},
    ]
    figures = evaluated(results(rows))
    total = figures["recognition"]
    assert (total["wer"], total["empty_references"], total["empty_transcripts"]) == (6 / 7, 1, 1)
    assert {name: e["wer"] for name, e in figures["wer_by"]["file"].items()} == {"1.wav": 0, "2.wav": None, "3.wav": 1}
    assert {name: e["wer"] for name, e in figures["wer_by"]["candidate"].items()} == {"007": 1, "ana": 2 / 3}
    assert figures["detection"] is None


def test_groups_have_counts_and_their_names_stay_text(results, capsys):
    hostile = "$\\oops{$ \x1b[2J日本語"
    rows = [{**row, "First Language": hostile if row["prompt_id"] == "a" else ""} for row in labelled()]
    groups = evaluated(results(rows), "--by", "first language")["by"]["first_language"]
    assert list(groups) == [hostile, "(blank)"]
    counts = {"on_topic": 4, "off_topic": 2, "false_alarms": 2, "caught": 1, "scored": 5}
    assert groups[hostile]["detection"]["counts"] == counts
    assert "\x1b" not in capsys.readouterr().out


def test_seen_prompts_come_from_a_column_or_a_table(results, write_csv):
    folder = results([{**row, "seen": "Yes" if row["prompt_id"] == "a" else "0"} for row in labelled()])
    table = write_csv("trained.csv", ["prompt"], ["tell me about B"])
    for options, expected in (((), (0.5, 0.25)), (("--seen", table), (0.25, 0.5))):
        groups = evaluated(folder, *options)["by"]["seen"]
        assert tuple(groups[name]["detection"]["aor"]["value"] for name in ("seen", "unseen")) == expected


def test_decisions_give_labels_and_a_warning(results, write_csv, capsys):
    folder = results([{"status": OFF}, {"status": OFF}, {}])
    detection = evaluated(folder, "--decisions", write_csv("d.csv", ["id", "label"], ["r0", ON]))["detection"]
    assert detection["false_alarms"]["value"] == 1
    assert not {"recall", "aor", "auc", "precision"} & detection.keys()
    shown = capsys.readouterr().out
    assert "1 of 3 answers have a reviewer's label" in shown
    assert "not a fair sample" in shown


def test_several_reviewers_decisions_are_merged_unless_they_disagree(results, write_csv):
    folder, first = results([{}, {}, {}]), write_csv("one.csv", ["id", "label"], ["r0", ON])
    options = ["--decisions", first, "--decisions", write_csv("two.csv", ["id", "label"], ["r1", OFF])]
    counts = evaluated(folder, *options)["detection"]["counts"]
    assert (counts["on_topic"], counts["off_topic"]) == (1, 1)
    write_csv("two.csv", ["id", "label"], ["r0", OFF])
    with pytest.raises(OfftopicError, match=r"opposite label on line 2 of .*one\.csv"):
        evaluated(folder, *options)


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ({}, [], "pipeline.mismatch"),
        ({"label": "maybe"}, [], "line 2: the label"),
        ({"label": ON, "score": "nan"}, [], "not a finite number"),
        ({"label": ON, "status": "fine"}, [], "not a status"),
        ({"label": ON, "seen": "often"}, [], "seen must be"),
        ({"label": ON}, ["--by", "level"], "no column level"),
        ({"label": ON}, ["--prevalence", "1.3"], "between 0 and 1"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_written(results, row, options, message):
    folder = results([row])
    with pytest.raises(OfftopicError, match=message):
        evaluated(folder, *options)
    assert not (folder / "evaluation").exists()


def test_only_its_own_files_are_replaced_or_removed(results):
    folder = results([{"label": ON, "level": "B1"}])
    evaluated(folder, "--by", "level")
    assert (folder / "evaluation" / "groups.png").exists()
    evaluated(folder)
    assert not (folder / "evaluation" / "groups.png").exists()
    for name in ("det.png", "evaluation.json"):
        (mine := folder / "evaluation" / name).write_text("my notes")
        with pytest.raises(OfftopicError, match="would be replaced"):
            evaluated(folder)
        assert mine.read_text() == "my notes"
        mine.unlink()


def test_intervals_resample_prompts_not_answers():
    def recall(caught):
        cases = [Case(str(n // 100), False, Status(OFF if caught(n) else ON), 0.0) for n in range(1000)]
        return measure_detection(cases, 0.013).figures["recall"]

    even, clustered = recall(lambda n: n % 2), recall(lambda n: n < 500)
    assert even.value == clustered.value == 0.5
    assert even.high - even.low < 0.07
    assert (clustered.low, clustered.high) == pytest.approx((0.2, 0.8), abs=0.05)


def test_no_false_alarm_in_a_small_group_is_not_taken_for_proof():
    random = Random(0)
    cases = [Case(random.choice("abc"), True, Status.ON_TOPIC, 1.0) for _ in range(20)]
    assert measure_detection(cases, 0.013).figures["false_alarms"].high == pytest.approx(1 - 0.025 ** (1 / 20))


def test_no_model_library_is_imported(results):
    check = "import sys, pipeline.evaluate as e; e.main(); assert not {'torch', 'onnxruntime'} & sys.modules.keys()"
    folder = results([{"label": ON, "reference": "yes", "transcript": "yes"}])
    subprocess.run([sys.executable, "-c", check, folder], check=True, capture_output=True)
