"""The programs that are timed, other than the commands. Each runs in a process of its own.

usage: python -m recipes.speed.contestants NAME MODEL DEVICE INPUT...
It prints, as JSON, the seconds that the work took once the model was loaded, and the transcripts.
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from asr.audio import RATE, Recording
from asr.decoding import decode_whole
from runtime.device import core_count
from runtime.errors import from_extra
from runtime.hub import locate

Result = tuple[float, list[str]]


def our_api(model: str, device: str, files: Sequence[str]) -> Result:
    from pipeline import Screener

    with Screener(asr=model, device=device) as screener:
        return _timed(lambda some: [v.text for v in screener.screen_many([(f, "Read aloud.") for f in some])], files)


def our_recogniser(model: str, device: str, files: Sequence[str]) -> Result:
    """From files to transcripts, so decoding and speech detection are counted against it."""
    from pipeline.transcription import LocalWorkers, transcribe_all

    workers = LocalWorkers(model, device)

    def work(some: Sequence[str]) -> list[str]:
        recordings = [Recording(Path(file)) for file in some]
        heard = transcribe_all(recordings, workers, None, lambda count: None)
        return [getattr(heard[recording].outcome, "text", "") for recording in recordings]

    return _timed(work, files)


def faster_whisper(model: str, device: str, files: Sequence[str]) -> Result:
    with from_extra("recipes"):
        from faster_whisper import BatchedInferencePipeline, WhisperModel

    from asr.whisper_cpu import converted

    source = locate(model)
    parts = {path.name: path.read_bytes() for path in (*converted(source).iterdir(), source.folder / "tokenizer.json")}
    precision = "int8" if device == "cpu" else "float16"
    loaded = WhisperModel(model, device, compute_type=precision, cpu_threads=core_count(), files=parts)
    batched = BatchedInferencePipeline(loaded)

    def work(some: Sequence[str]) -> list[str]:
        return [
            " ".join(s.text for s in batched.transcribe(decode_whole(Path(f)), language="en", beam_size=1)[0])
            for f in some
        ]

    return _timed(work, files, warm_up=False)  # its whole process is timed too, and it has nothing to load late


def stock_transformers(model: str, device: str, files: Sequence[str]) -> Result:
    """A CTC model on decoded audio, at whichever precision and batch size is fastest on a trial."""
    import torch
    from transformers import AutoModelForCTC, AutoProcessor

    from runtime.precision import mixes_precision

    folder = locate(model).folder
    processor: Any = AutoProcessor.from_pretrained(folder)
    waves = {file: decode_whole(Path(file)) for file in files}

    def runner(dtype: torch.dtype, size: int) -> Callable[[Sequence[str]], list[str]]:
        network: Any = AutoModelForCTC.from_pretrained(folder, dtype=dtype, use_safetensors=True).to(device)

        @torch.inference_mode()
        def work(some: Sequence[str]) -> list[str]:
            texts = []
            for start in range(0, len(some), size):
                batch = [waves[file] for file in some[start : start + size]]
                inputs = processor(batch, sampling_rate=RATE, return_tensors="pt", padding=True).to(device, dtype)
                texts += processor.batch_decode(network(**inputs).logits.argmax(2))
            return texts

        return work

    on_cpu = device == "cpu"
    # A CPU with no bfloat16 instructions would take many minutes over that trial.
    halves = [(torch.bfloat16, 1)] if mixes_precision(torch.device("cpu")) else []
    options = [(torch.float32, 1), *halves] if on_cpu else [(torch.bfloat16, n) for n in (1, 4, 16, 64)]
    best = min(options, key=lambda option: _timed(runner(*option), files[: 1 if on_cpu else None])[0])
    return _timed(runner(*best), files)


def sentence_cosine(model: str, device: str, manifests: Sequence[str]) -> Result:
    from pipeline.tables import read_table
    from recipes.peers import embed

    rows = read_table(Path(manifests[0]), ["prompt"], ["transcript"]).rows
    start = time.perf_counter()
    vectors = embed([row[column] for row in rows for column in ("prompt", "transcript")], device)
    scores = [str(vectors[row["prompt"]] @ vectors[row["transcript"]]) for row in rows]
    return time.perf_counter() - start, scores


def _timed(work: Callable[[Sequence[str]], list[str]], files: Sequence[str], warm_up: bool = True) -> Result:
    if warm_up:
        work(files[:1])
    start = time.perf_counter()
    texts = work(files)
    return time.perf_counter() - start, texts


if __name__ == "__main__":
    name, model, device, *inputs = sys.argv[1:]
    contestants = (our_api, our_recogniser, faster_whisper, stock_transformers, sentence_cosine)
    print(json.dumps({contestant.__name__: contestant for contestant in contestants}[name](model, device, inputs)))
