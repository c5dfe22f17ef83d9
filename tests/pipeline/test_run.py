"""The command, as a user runs it."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import numpy as np
import pytest
from filelock import FileLock

from asr.audio import RATE, wav_bytes
from asr.transcriber import Transcriber
from pipeline import OfftopicError
from pipeline.run import main

HEADER = ["id", "prompt", "transcript"]
HONEST = ["a", "What do you like to cook?", "mostly rice with chicken and some vegetables"]
OTHER = ["b", "What do you like to cook?", "the train to the airport was late again so i missed my flight to london"]


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture
def transcribed(monkeypatch):
    """The names of the files that reach the recogniser."""
    names, transcribe = [], Transcriber.transcribe

    def recording(self, batch):
        names.extend(part.source.name for part in batch)
        return transcribe(self, batch)

    monkeypatch.setattr(Transcriber, "transcribe", recording)
    return names


def test_the_examples_with_cached_models_make_no_request_and_import_no_torch(screener, examples, tmp_path, read_csv):
    screener.screen(examples / "audio/ben_q3.webm", "This fills the caches.")
    arguments = [examples / "audio", examples / "prompts.csv", "--out", tmp_path, "--device", "cpu"]
    with socket.create_server(("127.0.0.1", 0)) as hub:
        env = {**os.environ, "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"}
        words = [sys.executable, "-X", "importtime", "-m", "pipeline.run", *arguments]
        done = subprocess.run(words, capture_output=True, text=True, env=env, timeout=300)
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
    assert done.returncode == 0
    assert not {"torch", "transformers"} & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    rows = read_csv(tmp_path / "results.csv")
    assert ",".join(rows[0]) == "id,file,candidate,prompt_id,prompt,status,score,threshold,reason,transcript,seconds"
    assert [row["status"] for row in rows] == [
        *["on_topic"] * 3,
        *["off_topic", "prompt_echo", "too_short", "no_speech", "not_english", "unclear"],
    ]
    assert "ben_q1.webm" in done.stdout
    assert json.loads((tmp_path / "run.json").read_text())["asr"]["model"] == "nvidia/parakeet-ctc-0.6b"


@pytest.mark.parametrize("option", ["--help", "--dry-run"])
def test_help_and_dry_run_load_no_model(option, examples, tmp_path):
    arguments = [examples / "audio", examples / "prompts.csv", "--out", tmp_path / "out", option]
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "pipeline.run", *arguments], capture_output=True)
    assert done.returncode == 0
    assert not any(name in done.stderr for name in (b"onnxruntime", b"torch", b"huggingface_hub"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no folder or file"),
        (["examples/audio"], "need prompts"),
        (["examples/audio", "--prompt", "Why?", "--false-alarm-rate", "5"], "as in 0.01"),
        (["examples/audio", "--prompt", "Why?", "--detector", "docs"], "not a detector"),
        (["examples/audio", "--prompt", "Why?", "--asr", "some/model"], "hf download some/model"),
        (["examples/audio", "--frobnicate"], "--frobnicate"),
    ],
)
def test_a_bad_argument_gets_one_line(command, screener, tmp_path, arguments, cause):
    done = command("pipeline.run", *arguments, "--out", tmp_path / "out", env={**os.environ, "HF_HUB_OFFLINE": "1"})
    (line,) = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (2, True)


def test_a_rerun_transcribes_only_what_changed(examples, tmp_path, transcribed, read_csv):
    audio, out = tmp_path / "audio", tmp_path / "out"
    audio.mkdir()
    shutil.copy(examples / "audio/ana_q3.m4a", audio / "a.m4a")
    (audio / "b.wav").write_text("not audio")
    assert run(audio, "--prompt", HONEST[1], "--out", out) == 1
    assert [row["status"] for row in read_csv(out / "results.csv")] == ["on_topic", "error"]

    (audio / "b.wav").unlink()
    transcribed.clear()
    assert run(audio, "--prompt", "Should voting be compulsory?", "--out", out) == 0
    assert (transcribed, read_csv(out / "results.csv")[0]["status"]) == ([], "off_topic")
    assert not (out / "earlier").exists()

    shutil.copy(examples / "audio/ben_q3.webm", audio / "a.m4a")
    run(audio, "--prompt", HONEST[1], "--out", out)
    assert read_csv(out / "results.csv")[0]["transcript"] == "thank you"
    assert "onions" in read_csv(*out.glob("earlier/*/results.csv"))[0]["transcript"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 3), ("SIGKILL", -9)])
def test_a_stopped_run_resumes(stop, status, screener, speak, tmp_path, transcribed, read_csv):
    audio, out = tmp_path / "audio", tmp_path / "out"
    audio.mkdir()
    for n in range(16):
        (audio / f"{n}.wav").write_bytes(wav_bytes(np.pad(np.tile(speak(HONEST[2]), 3), n), RATE))

    def stored():
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"file:{out}/transcripts.sqlite?mode=rw", uri=True)) as db,
        ):
            return db.execute("SELECT count(*) FROM transcripts").fetchone()[0]

    arguments = [audio, "--prompt", HONEST[1], "--out", out]
    # A shell's background jobs ignore SIGINT, and children would inherit that.
    with subprocess.Popen(
        [sys.executable, "-m", "pipeline.run", *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not stored() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, stop))
    assert process.returncode == status
    finished = stored()
    assert run(*arguments) == 0
    assert len(transcribed) == 16 - finished
    assert [row["status"] for row in read_csv(out / "results.csv")] == ["on_topic"] * 16


def test_a_full_disk_leaves_the_earlier_results(write_csv, tmp_path, monkeypatch, read_csv):
    out = tmp_path / "out"
    run(write_csv("m.csv", HEADER, HONEST), "--out", out)
    before = (out / "results.csv").read_bytes()

    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        run(write_csv("m.csv", HEADER, HONEST, OTHER), "--out", out)
    assert (out / "results.csv").read_bytes() == before
    run(tmp_path / "m.csv", "--out", out)
    assert len(read_csv(out / "results.csv")) == 2


def test_nothing_that_a_person_would_miss_is_replaced(write_csv, tmp_path):
    out, monday = tmp_path / "out", write_csv("monday.csv", HEADER, HONEST)
    run(monday, "--out", out)
    before = (out / "results.csv").read_bytes()
    for source in (write_csv("tuesday.csv", HEADER, OTHER), out / "results.csv"):
        with pytest.raises(OfftopicError, match="another input"):
            run(source, "--out", out)
    with FileLock(out / ".lock"), pytest.raises(OfftopicError, match="another run"):
        run(monday, "--out", out)
    (out / "results.csv").write_bytes(before + b"my note")
    with pytest.raises(OfftopicError, match="was edited"):
        run(monday, "--out", out)
    assert (out / "results.csv").read_bytes() == before + b"my note"


def test_a_run_that_screened_nothing_is_not_in_the_way(write_csv, tmp_path):
    assert run(write_csv("wrong.csv", ["file", "prompt"], ["none.wav", "Why?"]), "--out", tmp_path / "out") == 1
    assert run(write_csv("right.csv", HEADER, HONEST), "--out", tmp_path / "out") == 0


def test_a_folder_from_a_newer_release_is_refused(write_csv, tmp_path):
    (tmp_path / "out").mkdir()
    with closing(sqlite3.connect(tmp_path / "out/transcripts.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(OfftopicError, match="newer release"):
        run(write_csv("m.csv", HEADER, HONEST), "--out", tmp_path / "out")


def test_users_text_stays_text_and_results_can_be_screened_again(write_csv, tmp_path, capsys, read_csv):
    rows = [[f"\x1b[2J={n}", OTHER[1], f"=SUM(A1) {OTHER[2]}"] for n in range(3)]
    run(write_csv("m.csv", HEADER, *rows), "--out", tmp_path / "one")
    shown = capsys.readouterr().out
    assert "\x1b" not in shown
    assert "nearly everything was flagged" in shown
    run(tmp_path / "one/results.csv", "--out", tmp_path / "two")
    one, two = (read_csv(tmp_path / name / "results.csv")[0] for name in ("one", "two"))
    assert one["transcript"] == two["transcript"] == f"'{rows[0][2]}"
    assert one["score"] == two["score"] == two["input_score"]
