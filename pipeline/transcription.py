"""Gets the transcript of each recording: from the store if it is there, and else from an executor."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from asr.audio import AudioError, Recording, by_file, digest
from asr.transcript import Transcript
from pipeline.store import Store
from runtime.hub import ModelFiles, locate

if TYPE_CHECKING:
    from asr.transcriber import Transcriber

Outcome = Transcript | AudioError


@dataclass(frozen=True)
class Heard:
    """`audio` identifies the recording's content, and is empty when the file could not be read."""

    audio: str
    outcome: Outcome


class WorkerDied(Exception):
    """The process that had a batch was lost."""


class Workers(Protocol):
    """Somewhere that transcribes batches."""

    @property
    def files(self) -> ModelFiles: ...

    @property
    def settings(self) -> str:
        """Everything besides the audio that a transcript depends on."""

    @property
    def capacity(self) -> int:
        """How many batches to keep submitted."""

    def submit(self, batch: list[Recording]) -> Future[list[Outcome]]: ...

    def close(self) -> None: ...


class LocalWorkers:
    """Threads of this process. The recogniser is loaded when the first batch comes."""

    def __init__(self, model: str, device: str) -> None:
        self._model, self._device = model, device
        self._running: tuple[Transcriber, ThreadPoolExecutor] | None = None

    @cached_property
    def files(self) -> ModelFiles:
        return locate(self._model)

    @property
    def settings(self) -> str:
        from asr.transcriber import settings_key

        return settings_key(self.files, self._device)

    @property
    def capacity(self) -> int:
        return self._start()[0].callers

    def submit(self, batch: list[Recording]) -> Future[list[Outcome]]:
        transcriber, executor = self._start()
        return executor.submit(transcriber.transcribe, batch)

    def close(self) -> None:
        if self._running:
            (transcriber, executor), self._running = self._running, None
            transcriber.cancel()
            executor.shutdown(cancel_futures=True)
            transcriber.close()

    def _start(self) -> tuple["Transcriber", ThreadPoolExecutor]:
        if not self._running:
            from asr.transcriber import Transcriber

            transcriber = Transcriber(self.files, self._device)
            self._running = transcriber, ThreadPoolExecutor(transcriber.callers, "file")
        return self._running


def transcribe_all(
    recordings: Sequence[Recording], workers: Workers, store: Store | None, progress: Callable[[int], object]
) -> dict[Recording, Heard]:
    """Audio that appears twice, under any names, is transcribed once. Each result is stored as soon as it is ready."""
    work = _Work(workers, store, progress)
    try:
        return _transcribe_all(recordings, work, progress)
    except BaseException:
        work.abandon()
        raise


def _transcribe_all(
    recordings: Sequence[Recording], work: "_Work", progress: Callable[[int], object]
) -> dict[Recording, Heard]:
    names: dict[Recording, str] = {}
    heard: dict[Recording, Heard] = {}
    for source, parts in by_file(recordings).items():
        try:
            content = digest(source)
        except AudioError as error:
            heard |= dict.fromkeys(parts, Heard("", error))
            progress(len(parts))
            continue
        named = {f"{content} {float(p.start)} {p.end and float(p.end)} {p.channel}": p for p in parts}
        names |= {part: name for name, part in named.items()}
        work.add(named)
    outcomes = work.finish()
    return heard | {part: Heard(name, outcomes[name]) for part, name in names.items()}


class _Work:
    """Keeps the workers supplied with batches, each a dict of recordings by the name of their content."""

    def __init__(self, workers: Workers, store: Store | None, progress: Callable[[int], object]) -> None:
        self._workers, self._store, self._progress = workers, store, progress
        self._seen: set[str] = set()
        self._outcomes: dict[str, Outcome] = {}
        self._running: dict[Future[list[Outcome]], dict[str, Recording]] = {}
        self._suspects: list[dict[str, Recording]] = []

    def add(self, named: dict[str, Recording]) -> None:
        batch = {}
        for name in [name for name in named if name not in self._seen]:
            self._seen.add(name)
            if stored := self._store and self._store.get(self._key(name)):
                self._outcomes[name] = stored
            else:
                batch[name] = named[name]
        self._progress(len(named) - len(batch))
        if batch:
            while len(self._running) >= self._workers.capacity:
                self._collect()
            self._submit(batch)

    def finish(self) -> dict[str, Outcome]:
        while self._running:
            self._collect()
        # A file that kills a worker takes its neighbours with it, so each is tried again alone.
        for batch in list(self._suspects):
            self._submit(batch)
            self._collect()
            lost = batch.keys() - self._outcomes.keys()
            self._outcomes |= dict.fromkeys(lost, AudioError("this file killed every worker that tried it"))
            self._progress(len(lost))
        return self._outcomes

    def abandon(self) -> None:
        """Stops the workers, and keeps what they finished while stopping."""
        self._workers.close()
        self._running = {f: b for f, b in self._running.items() if f.done() and not f.cancelled() and not f.exception()}
        if self._running:
            self._collect()

    def _submit(self, batch: dict[str, Recording]) -> None:
        self._running[self._workers.submit([*batch.values()])] = batch

    def _collect(self) -> None:
        done: dict[str, Outcome] = {}
        try:
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                batch = self._running.pop(future)
                if isinstance(future.exception(), WorkerDied):
                    self._suspects.append(batch)
                else:
                    done.update(zip(batch, future.result(), strict=True))
        finally:
            if self._store:
                self._store.put({self._key(n): t for n, t in done.items() if isinstance(t, Transcript)})
        self._outcomes |= done
        self._progress(len(done))

    def _key(self, name: str) -> str:
        return f"{name} {self._workers.settings}"
