"""Whisper on transformers, for CUDA. CTranslate2's wheels need a CUDA version that torch's may not bring."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import (
    GenerationMixin,
    WhisperFeatureExtractor,
    WhisperForConditionalGeneration,
    WhisperTimeStampLogitsProcessor,
)

from asr.audio import RATE, Wave
from runtime.precision import half_precision, memory_errors


class TorchWhisper:
    def __init__(self, folder: Path, device: str) -> None:
        self._extractor = WhisperFeatureExtractor.from_pretrained(folder)
        model: Any = WhisperForConditionalGeneration.from_pretrained(
            folder, dtype=half_precision(device), use_safetensors=True
        )
        with memory_errors():
            self._model = model.to(device)

    def generate(self, waves: Sequence[Wave], start: list[int], limit: int) -> list[tuple[list[int], float]]:
        model = self._model
        with torch.inference_mode(), memory_errors():
            features = self._extractor(list(waves), sampling_rate=RATE, return_tensors="pt", device=str(model.device))
            # The general `generate`: Whisper's own adds a long-form loop, whose work the cutting has already done.
            output: Any = GenerationMixin.generate(
                model,
                features["input_features"].to(model.device, model.dtype),
                decoder_input_ids=torch.tensor([start] * len(waves), device=model.device),
                logits_processor=[WhisperTimeStampLogitsProcessor(model.generation_config, begin_index=len(start))],
                max_new_tokens=limit,
                do_sample=False,
                num_beams=1,
                return_dict_in_generate=True,
                output_scores=True,
            )
            tokens = output.sequences[:, len(start) :]
            steps = [step.log_softmax(1).gather(1, tokens[:, i, None]) for i, step in enumerate(output.scores)]
            spoken = tokens != model.config.eos_token_id
            means = torch.cat(steps, 1).masked_fill(~spoken, 0).sum(1) / spoken.sum(1).clamp_min(1)
        return [(row[keep].tolist(), mean) for row, keep, mean in zip(tokens, spoken, means.tolist(), strict=True)]
