"""The three shapes of a session, from recordings to the results folder."""

import shutil
import sys
from contextlib import nullcontext
from subprocess import run as run_process

import numpy as np
import pytest

from asr.audio import RATE
from asr.decoder_pool import Decoders
from pipeline.run import main
from recipes.examples import PROMPTS
from recipes.voices import VOICES, save
from runtime.errors import OfftopicError

COAST = "I grew up in a small town on the coast, with a fishing harbour."
RICE = "I like to cook fried rice with onions, garlic and chicken."


@pytest.fixture
def run(screener, monkeypatch, tmp_path):
    """The command, with the models that are already loaded."""
    monkeypatch.setattr("pipeline.screener.Screener", lambda **_: nullcontext(screener))
    return lambda *arguments: main([*map(str, arguments), "--out", str(tmp_path / "out")])


@pytest.fixture(scope="module")
def interview(speak, tmp_path_factory):
    """The examiner is on the left and skips q2. The candidate is on the right."""
    turns = [(0, PROMPTS["q1"]), (1, COAST), (0, "Thank you."), (0, PROMPTS["q3"]), (1, RICE)]
    tape, spans = np.zeros((2, 0), np.float32), []
    for side, text in turns:
        samples = speak(text, VOICES[side])
        turn = np.zeros((2, len(samples) + RATE), np.float32)
        turn[side, : len(samples)] = samples
        spans += [(tape.shape[1] / RATE, (tape.shape[1] + len(samples)) / RATE)] * side
        tape = np.hstack([tape, turn])
    return save(tape, tmp_path_factory.mktemp("interviews") / "ana.flac", "flac"), spans


def test_a_scripted_test_is_cut_into_answers(run, interview, examples, tmp_path, read_csv):
    path, spans = interview
    assert run(path.parent, examples / "prompts.csv", "--sessions") == 1
    town, study, meal = read_csv(tmp_path / "out/results.csv")
    for row, span in zip((town, meal), spans, strict=True):
        assert (row["status"], row["candidate"]) == ("on_topic", "ana")
        assert (float(row["start"]), float(row["end"])) == pytest.approx(span, abs=1)
    assert not {"describe", "thank", "tell"} & set(f"{town['transcript']} {meal['transcript']}".split())
    assert (study["id"], study["status"]) == ("ana.flac#q2", "error") and "not found" in study["reason"]
    (row,) = read_csv(tmp_path / "out/sessions.csv")
    assert (row["answers"], row["missing_prompts"], row["error"], row["review"]) == ("2", "q2", "0", "yes")
    assert float(row["speaking_seconds"]) == pytest.approx(sum(end - start for start, end in spans), rel=0.3)


def test_a_doubtful_cut_is_unclear_and_a_bad_file_costs_only_itself(run, interview, write_csv, tmp_path, read_csv):
    (tmp_path / "broken.wav").write_text("not audio")
    manifest = write_csv("day.csv", ["file", "candidate"], [interview[0], "ana"], ["broken.wav", "ben"])
    prompts = write_csv("p.csv", ["prompt_id", "prompt"], ["q1", PROMPTS["q1"]], ["q2", "Which sports interest you?"])
    assert run(manifest, prompts, "--sessions") == 1
    rows = read_csv(tmp_path / "out/results.csv")
    assert [row["status"] for row in rows] == ["unclear", "error", "error", "error"]
    assert "q2" in rows[0]["reason"] and "cook" not in rows[0]["transcript"] and "not audio" in rows[2]["reason"]


def test_timed_answers_in_one_recording_are_decoded_once(run, interview, examples, write_csv, read_csv, monkeypatch):
    path, (first, second) = interview
    decoded, decode = [], Decoders.decode
    monkeypatch.setattr(Decoders, "decode", lambda self, source: decoded.append(source) or decode(self, source))
    monkeypatch.setattr("pipeline.report.page.gather_sounds", lambda *_: {})
    manifest = write_csv(
        "timed.csv",
        ["file", "prompt_id", "start", "end", "channel"],
        [path, "q1", 0, f"0:{first[1] + 1:04.1f}", "right"],
        [path, "q3", *second, ""],
    )
    assert run(manifest, examples / "prompts.csv") == 0
    town, meal = read_csv(manifest.parent / "out/results.csv")
    assert decoded == [path]
    assert "harbo" in town["transcript"] and "describe" not in town["transcript"] and "garlic" in meal["transcript"]
    assert [row["answers"] for row in read_csv(manifest.parent / "out/sessions.csv")] == ["2"]


def test_a_folder_of_answers_and_the_life_of_its_clips(run, examples, tmp_path, read_csv):
    audio, out = tmp_path / "audio", tmp_path / "out"
    audio.mkdir()
    shutil.copy(examples / "audio/ben_q3.webm", audio)
    shutil.copy(examples / "audio/ben_q2.webm", audio)
    assert run(audio, examples / "prompts.csv") == 0
    (row,) = read_csv(out / "sessions.csv")
    assert [row[c] for c in ("candidate", "missing", "too_short", "prompt_echo", "review")] == [
        "ben",
        "1",
        "1",
        "1",
        "yes",
    ]

    before = {path.name: path.read_bytes() for path in (out / "clips").iterdir()}
    (out / "clips/notes.txt").write_text("mine")
    shutil.copy(examples / "audio/chen_q1.ogg", audio / "ben_q3.webm")
    run(audio, examples / "prompts.csv")
    (kept,) = (out / "earlier").iterdir()
    assert {path.name: path.read_bytes() for path in (kept / "clips").iterdir()} == before
    now = {path.name for path in (out / "clips").iterdir()} - {"notes.txt"}
    assert len(now) == 2 and len(now & before.keys()) == 1 and (out / "clips/notes.txt").exists()
    for folder, clips in ((out, now), (kept, before)):
        assert all(name in (folder / "report.html").read_text("utf-8") for name in clips)

    (out / "sessions.csv").write_text("my notes")
    with pytest.raises(OfftopicError, match="was edited"):
        run(audio, examples / "prompts.csv")


def test_sessions_need_a_script_and_whole_recordings(run, interview, examples, write_csv):
    with pytest.raises(OfftopicError, match="needs a prompts file"):
        run(interview[0], "--sessions", "--prompt", "Why?")
    for rows in ([["transcript"], ["hello"]], [["file", "prompt_id"], [interview[0], "q1"]]):
        with pytest.raises(OfftopicError, match="leave out --sessions"):
            run(write_csv("answers.csv", *rows), examples / "prompts.csv", "--sessions")


def test_a_dry_run_shows_the_script_and_loads_no_model(interview, examples):
    code = "import sys; from pipeline.run import main; main(sys.argv[1:]); print('onnxruntime' in sys.modules)"
    arguments = [interview[0], examples / "prompts.csv", "--sessions", "--dry-run"]
    shown = run_process([sys.executable, "-c", code, *arguments], capture_output=True, text=True, cwd=examples.parent)
    assert f"q2: {PROMPTS['q2']}" in shown.stdout and "ana.flac: session ana" in shown.stdout
    assert shown.stdout.endswith("False\n")
