"""Times the scheduler, the client and the store on many inputs, with a worker that recognises nothing.

What is left is the cost of moving the work, which bounds how many answers a second one run can take.
"""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from asr.audio import Recording
from asr.transcript import Passage, Transcript, Word
from pipeline import cluster
from pipeline.cli import Parser, run_command, say, whole_number
from pipeline.defaults import ASR
from pipeline.store import Store
from pipeline.transcription import transcribe_all


def main(arguments: Sequence[str] | None = None) -> int:
    parser = Parser("recipes.dispatch", __doc__)
    parser.add_argument("--inputs", metavar="N", type=whole_number(1), default=100_000, help="(default: 100,000)")
    count = parser.parse_args(arguments).inputs
    dask = cluster.import_distributed()
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        TemporaryDirectory() as scratch,
        dask.LocalCluster(n_workers=1, threads_per_worker=32, protocol="tcp://", **loopback) as local,
        closing(cluster.ClusterWorkers(local.scheduler_address, ASR, "cpu")) as workers,
        closing(Store(Path(scratch))) as store,
    ):
        with dask.Client(local) as client:
            client.run(_recognise_nothing, workers.settings)
        files = [Path(scratch, f"{index}.wav") for index in range(count)]
        for file in files:
            file.write_text(file.name)
        start = time.perf_counter()
        heard = transcribe_all([Recording(file) for file in files], workers, store, lambda done: None)
        seconds = time.perf_counter() - start
    done = sum(isinstance(result.outcome, Transcript) for result in heard.values())
    say(f"{done:,} of {count:,} inputs in {seconds:.0f} s: {done / seconds:.0f} a second")
    return 0


def _recognise_nothing(settings: str) -> None:
    """Gives the worker a recogniser that answers at once, with a transcript of ordinary size."""
    transcript = Transcript((Passage(tuple(Word("word", n, n + 1) for n in range(60)), 0, 60, 60, 1),), 0, 60)
    instant: Any = SimpleNamespace(transcribe=lambda batch: [transcript] * len(batch))
    cluster.loaded[ASR, "cpu"] = instant, settings


if __name__ == "__main__":
    run_command(main)
