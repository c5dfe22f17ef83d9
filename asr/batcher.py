"""The bounded queue between the files being decoded and the recogniser."""

import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from asr.audio import RATE, AudioError, Wave
from asr.recogniser import Hypothesis, Recogniser


@dataclass(frozen=True)
class Batching:
    """`workers` threads each take up to `gather` waiting waves, and run them in padded batches of `seconds`."""

    workers: int
    gather: int = 1
    seconds: float = 0


class Batcher:
    def __init__(self, recogniser: Recogniser, batching: Batching) -> None:
        self._recogniser, self._gather = recogniser, batching.gather
        self._samples = int(batching.seconds * RATE)
        self._room = threading.Semaphore(2 * batching.workers * batching.gather)
        self._waiting: deque[tuple[Wave, Future[Hypothesis]]] = deque()
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(batching.workers, "recogniser")

    def submit(self, wave: Wave) -> Future[Hypothesis]:
        """Blocks while the queue is full."""
        self._room.acquire()
        future: Future[Hypothesis] = Future()
        future.add_done_callback(lambda _: self._room.release())
        self._waiting.append((wave, future))
        self._pool.submit(self._drain)
        return future

    def _drain(self) -> None:
        with self._lock:
            jobs = [self._waiting.popleft() for _ in range(min(self._gather, len(self._waiting)))]
        jobs.sort(key=lambda job: -len(job[0]))
        while jobs:
            longest = len(jobs[0][0])
            batch = jobs[: max(1, self._samples // longest)]
            try:
                results = self._recogniser.recognise([wave for wave, _ in batch])
                for (_, future), result in zip(batch, results, strict=True):
                    future.set_result(result)
            except MemoryError:
                if len(batch) > 1:
                    self._samples = len(batch) // 2 * longest
                    continue
                batch[0][1].set_exception(AudioError("out of memory; use a smaller --asr model, or --device cpu"))
            except Exception as error:
                for _, future in batch:
                    future.set_exception(error)
            del jobs[: len(batch)]
