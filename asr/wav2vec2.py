"""wav2vec2 with a CTC head, safe to batch."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2ForCTC

from asr.ctc_network import CtcNetwork, standardise, within


class Wav2Vec2(CtcNetwork):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        model: Any = Wav2Vec2ForCTC.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, attn_implementation="eager"
        )
        self.normalise = Wav2Vec2FeatureExtractor.from_pretrained(folder).do_normalize
        self.convolutions = model.wav2vec2.feature_extractor
        self.project = model.wav2vec2.feature_projection
        self.encoder = model.wav2vec2.encoder
        self.head = model.lm_head
        nn.utils.parametrize.remove_parametrizations(self.encoder.pos_conv_embed.conv, "weight")

    def hot_layers(self) -> nn.Module:
        layers: nn.Module = self.encoder.layers
        return layers

    def forward(self, waves: Tensor, lengths: Tensor | None = None) -> Tensor:
        if lengths is None:
            x, mask = self._frames(waves), None
        else:
            # The base model normalises its first convolution over time, padding included, so each wave goes alone.
            alone = [self._frames(wave[None, :n])[0] for wave, n in zip(waves, lengths.tolist(), strict=True)]
            x = nn.utils.rnn.pad_sequence(alone, batch_first=True)
            mask = within(torch.tensor([len(frames) for frames in alone], device=x.device), x.shape[1])
        x = self.encoder(self.project(x)[0], attention_mask=mask).last_hidden_state
        return self.log_posteriors(self.head(x), mask)

    def _frames(self, waves: Tensor) -> Any:
        if self.normalise:
            waves = standardise(waves[:, None], None)[:, 0]
        return self.convolutions(waves.to(self.head.weight.dtype)).transpose(1, 2)
