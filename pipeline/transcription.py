"""Gets the transcript of each recording: from the store if it is there, and else from an executor."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from asr.audio import AudioError, Recording, Source, digest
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


class Workers(Protocol):
    """Somewhere that transcribes batches."""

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
    by_source: dict[Source, dict[Recording, None]] = defaultdict(dict)
    for recording in recordings:
        by_source[recording.source][recording] = None
    audio: dict[Recording, str] = {}
    outcomes: dict[str, Outcome | None] = {}
    heard: dict[Recording, Heard] = {}
    running: dict[Future[list[Outcome]], list[str]] = {}

    def collect() -> None:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            done = dict(zip(running.pop(future), future.result(), strict=True))
            if store:
                store.put({f"{a} {workers.settings}": t for a, t in done.items() if isinstance(t, Transcript)})
            outcomes.update(done)
            progress(len(done))

    for source, parts in by_source.items():
        try:
            content = digest(source)
        except AudioError as error:
            heard |= dict.fromkeys(parts, Heard("", error))
            progress(len(parts))
            continue
        batch = {}
        for part in parts:
            name = audio[part] = f"{content} {float(part.start)} {part.end and float(part.end)} {part.channel}"
            if name not in outcomes:
                outcomes[name] = store.get(f"{name} {workers.settings}") if store else None
                if outcomes[name] is None:
                    batch[name] = part
        progress(len(parts) - len(batch))
        if batch:
            while len(running) >= workers.capacity:
                collect()
            running[workers.submit([*batch.values()])] = [*batch]
    while running:
        collect()
    return heard | {part: Heard(name, outcome) for part, name in audio.items() if (outcome := outcomes[name])}
