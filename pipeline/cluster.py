"""Transcribes on the workers of a dask.distributed scheduler. docs/cluster.md says how to start them."""

import threading
import time
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from asr.audio import Recording
from pipeline.transcription import Outcome, WorkerDied
from runtime.device import pick_device
from runtime.errors import OfftopicError, from_extra
from runtime.hub import ModelFiles, locate

if TYPE_CHECKING:
    from asr.transcriber import Transcriber

_RECOUNT_SECONDS = 5


def import_distributed() -> Any:
    with from_extra("cluster"):
        import distributed
    return distributed


class ClusterWorkers:
    """`model` and `device` are resolved on the workers. All of them must come to the same recogniser."""

    def __init__(self, address: str, model: str, device: str) -> None:
        self._dask = import_distributed()
        self._address, self._device = address, device
        self._model = str(Path(model).resolve()) if Path(model).is_dir() else model
        self._client: Any = None
        self._threads, self._counted_at = 0, -float("inf")

    @property
    def files(self) -> ModelFiles:
        return self._recogniser[0]

    @property
    def settings(self) -> str:
        return self._recogniser[1]

    @property
    def capacity(self) -> int:
        """Follows the cluster as workers come and go."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._threads, self._counted_at = sum(self._connect().nthreads().values()), time.monotonic()
        return 4 * self._threads + 16

    def submit(self, batch: list[Recording]) -> Future[list[Outcome]]:
        batch = [replace(r, source=r.source.absolute()) if isinstance(r.source, Path) else r for r in batch]
        result: Future[list[Outcome]] = Future()

        def relay(task: Future[list[Outcome]]) -> None:
            try:
                result.set_result(task.result())
            except self._dask.KilledWorker:
                result.set_exception(WorkerDied())
            except OfftopicError as error:
                result.set_exception(error)
            except BaseException as error:  # a cancelled task is not an Exception
                result.set_exception(ConnectionError(f"the cluster failed: {error!r}"))

        executor = self._connect().get_executor(pure=False)
        executor.submit(_transcribe, self._model, self._device, self.settings, batch).add_done_callback(relay)
        return result

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    @cached_property
    def _recogniser(self) -> tuple[ModelFiles, str]:
        found: tuple[ModelFiles, str] = (
            self._connect().submit(_describe, self._model, self._device, pure=False).result()
        )
        return found

    def _connect(self) -> Any:
        if not self._client:
            try:
                self._client = self._dask.Client(self._address, timeout=10, set_as_default=False)
            except (OSError, ValueError, RuntimeError) as error:
                raise OfftopicError(f"cannot reach a scheduler at {self._address}: {error}") from error
        return self._client


# What follows runs on the workers.
loaded: dict[tuple[str, str], tuple["Transcriber", str]] = {}
_loading = threading.Lock()


def _describe(model: str, device: str) -> tuple[ModelFiles, str]:
    from asr.transcriber import settings_key

    files = locate(model)
    return files, settings_key(files, pick_device(device))


def _transcribe(model: str, device: str, settings: str, batch: list[Recording]) -> list[Outcome]:
    from asr.transcriber import Transcriber

    with _loading:
        if (model, device) not in loaded:
            files, own = _describe(model, device)
            loaded[model, device] = Transcriber(files, pick_device(device)), own
    transcriber, own = loaded[model, device]
    if own != settings:
        raise OfftopicError(
            f"the workers differ in their recogniser or device ({own}, and {settings}); make them alike"
        )
    for recording in batch:
        if isinstance(recording.source, Path) and not recording.source.exists():
            raise OfftopicError(f"a worker cannot see {recording.source}; mount the recordings at that path everywhere")
    return transcriber.transcribe(batch)
