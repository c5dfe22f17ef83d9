"""A real scheduler and worker processes, all on the loopback address."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from pipeline import OfftopicError, Screener, Status

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
MODEL, PROMPT = "openai/whisper-tiny", "Tell me about a meal that you like to cook."
# Makes a worker die on a file named fatal, and once only on a file named flaky.
PRELOAD = """
import os
from asr.transcriber import Transcriber

def faulty(self, batch, transcribe=Transcriber.transcribe):
    path = batch[0].source
    if path.stem == "raising":
        raise RuntimeError("a fault on the worker")
    if path.stem == "fatal" or (path.stem == "flaky" and not path.with_suffix(".died").exists()):
        path.with_suffix(".died").touch()
        os._exit(1)
    return transcribe(self, batch)

Transcriber.transcribe = faulty
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder, processes = tmp_path_factory.mktemp("cluster"), []
    (folder / "faults.py").write_text(PRELOAD)
    env = {**os.environ, "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}

    def start(*words):
        words = [sys.executable, "-m", "dask", *map(str, words), *LOOPBACK]
        processes.append(subprocess.Popen(words, env=env, start_new_session=True))

    try:
        start("scheduler", "--port", 0, "--scheduler-file", folder / "scheduler.json")
        found = None
        while not found and processes[0].poll() is None:
            time.sleep(0.1)
            with suppress(OSError, ValueError):
                found = json.loads((folder / "scheduler.json").read_text())["address"]
        options = ["--nworkers", 2, "--nthreads", 2, "--memory-limit", 0, "--local-directory", folder]
        start("worker", found, *options, "--preload", folder / "faults.py")
        yield found
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def test_the_command_gives_a_local_runs_results(address, examples, tmp_path, command):
    for name, options in (("local", []), ("cluster", ["--scheduler", address])):
        arguments = [examples / "audio", examples / "prompts.csv", "--asr", MODEL, "--out", tmp_path / name, *options]
        assert command("pipeline.run", *arguments, timeout=300).returncode == 0
    assert (tmp_path / "cluster/results.csv").read_bytes() == (tmp_path / "local/results.csv").read_bytes()


def test_a_killed_worker_loses_nothing_and_a_fatal_file_costs_one_row(address, examples, tmp_path):
    sources = {"flaky": "ana_q3.m4a", "fatal": "ana_q1.ogg", "good": "ben_q3.webm"}
    files = [shutil.copy(examples / "audio" / source, tmp_path / f"{name}.wav") for name, source in sources.items()]
    with Screener(asr=MODEL, scheduler=address) as screener:
        verdicts = screener.screen_many([(file, PROMPT) for file in files])
    assert (tmp_path / "flaky.died").exists()
    assert [verdict.status for verdict in verdicts] == [Status.ON_TOPIC, Status.ERROR, Status.TOO_SHORT]
    assert "killed every worker" in verdicts[1].reason


def test_a_fault_on_a_worker_stops_the_run(address, examples, tmp_path):
    file = shutil.copy(examples / "audio/ben_q3.webm", tmp_path / "raising.wav")
    with pytest.raises(ConnectionError, match="a fault on the worker"):
        Screener(asr=MODEL, scheduler=address).screen(file, PROMPT)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(OfftopicError, match="needs the cluster extra"):
        Screener(scheduler="tcp://127.0.0.1:1")


def test_a_bad_address_is_one_clear_error(examples):
    with pytest.raises(OfftopicError, match="cannot reach a scheduler"):
        Screener(scheduler="nonsense://127.0.0.1:1").screen(examples / "audio/ben_q3.webm", PROMPT)
