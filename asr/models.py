"""Chooses the recogniser for a model's files."""

from asr.ctc import FAMILIES, CtcRecogniser
from asr.recogniser import Recogniser
from runtime.errors import OfftopicError
from runtime.hub import ModelFiles


def load_recogniser(files: ModelFiles, device: str, workers: int) -> Recogniser:
    family = files.read_json("config.json").get("model_type")
    if family in FAMILIES:
        return CtcRecogniser(files, device)
    if family != "whisper":
        raise OfftopicError(
            f"{files.name} is a {family} model; the recogniser must be Parakeet CTC, Whisper or wav2vec2"
        )

    from asr.whisper import WhisperRecogniser

    if not (files.folder / "tokenizer.json").exists():
        raise OfftopicError(f"{files.name} lacks tokenizer.json; save its tokenizer beside the weights")
    if device == "cpu":
        from asr.whisper_cpu import CpuWhisper, converted

        return WhisperRecogniser(files, CpuWhisper(converted(files), workers))
    from asr.whisper_torch import TorchWhisper

    return WhisperRecogniser(files, TorchWhisper(files.folder, device))
