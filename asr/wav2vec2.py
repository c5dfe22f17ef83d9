"""wav2vec2 with a CTC head, safe to batch."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2ForCTC

from asr.ctc_network import CtcNetwork, linear_from, standardise, within
from runtime.export import quantise


class Wav2Vec2(CtcNetwork):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        model: Any = Wav2Vec2ForCTC.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, attn_implementation="eager"
        )
        self.normalise = Wav2Vec2FeatureExtractor.from_pretrained(folder).do_normalize
        self.first, *others = model.wav2vec2.feature_extractor.conv_layers
        self.convolutions = nn.Sequential(*map(_Convolution, others))
        self.project = model.wav2vec2.feature_projection
        self.encoder = model.wav2vec2.encoder
        self.head = model.lm_head
        nn.utils.parametrize.remove_parametrizations(self.encoder.pos_conv_embed.conv, "weight")

    def quantise(self) -> None:
        quantise(self.convolutions, by_row=True)  # loud and quiet moments cannot share a scale
        quantise(self.encoder.layers)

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
        return self.convolutions(self.first(waves[:, None].to(self.head.weight.dtype)).transpose(1, 2))


class _Convolution(nn.Module):
    """A strided convolution on (batch, time, channels) as a matrix product, which int8 makes several times faster."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        (self.kernel,), (self.stride,) = layer.conv.kernel_size, layer.conv.stride
        self.product = linear_from(layer.conv.weight.transpose(1, 2).flatten(1), layer.conv.bias)
        self.norm, self.activation = getattr(layer, "layer_norm", nn.Identity()), layer.activation

    def forward(self, x: Tensor) -> Any:
        taps = [x[:, tap : tap + 1 - self.kernel or None : self.stride] for tap in range(self.kernel)]
        return self.activation(self.norm(self.product(torch.cat(taps, 2))))
