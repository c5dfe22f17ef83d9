"""Parakeet CTC (a FastConformer), rearranged for inference.

The arithmetic is that of transformers' `ParakeetForCTC`. Here the features are part of the network, constants are
folded into weights, pointwise convolutions are matrix products, and the position projections are computed once.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import ParakeetFeatureExtractor, ParakeetForCTC

from asr.audio import RATE
from asr.ctc import PIECE_SECONDS
from asr.ctc_network import CtcNetwork, linear_from, standardise, within
from runtime.export import quantise


class Parakeet(CtcNetwork):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        model: Any = ParakeetForCTC.from_pretrained(folder, dtype=torch.float32, use_safetensors=True)
        encoder = model.encoder
        self.features = _LogMel(ParakeetFeatureExtractor.from_pretrained(folder))
        longest = PIECE_SECONDS * RATE // self.features.hop // encoder.config.subsampling_factor + 2
        with torch.no_grad():
            positions = encoder.encode_positions(torch.zeros(1, longest + 1, 1))[0, 1:]
            self.subsampling = encoder.subsampling.layers
            self.project = _scaled(encoder.subsampling.linear, encoder.input_scale)
            self.blocks = nn.ModuleList(_Block(layer, positions) for layer in encoder.layers)
            self.head = linear_from(model.ctc_head.weight[..., 0], model.ctc_head.bias)

    def quantise(self) -> None:
        quantise(self)

    def forward(self, waves: Tensor, lengths: Tensor | None = None) -> Tensor:
        frames = None if lengths is None else lengths // self.features.hop
        x = self.features(waves, frames).to(self.subsampling[0].weight.dtype)[:, None]
        for layer in self.subsampling:
            x = layer(x)
            if frames is not None and isinstance(layer, nn.Conv2d):
                frames = (frames - 1) // layer.stride[0] + 1
                x = x * within(frames, x.shape[2])[:, None, :, None]
        x = self.project(x.transpose(1, 2).flatten(2))
        mask = None if frames is None else within(frames, x.shape[1])
        for block in self.blocks:
            x = block(x, mask)
        return self.log_posteriors(self.head(x), mask)


class _LogMel(nn.Module):
    def __init__(self, extractor: Any) -> None:
        super().__init__()
        self.hop, self.preemphasis = extractor.hop_length, extractor.preemphasis
        width, size = extractor.win_length, extractor.n_fft
        spectrum = torch.fft.rfft(torch.diag(torch.hann_window(width, periodic=False)), size).T
        # Plain attributes, so that these stay in float32 when the network goes to half precision.
        self.fourier = torch.cat([spectrum.real, spectrum.imag])[:, None]
        self.mel = extractor.mel_filters.float()

    def forward(self, waves: Tensor, frames: Tensor | None) -> Tensor:
        """(batch, samples) -> (batch, frames, mels), each mel standardised over the frames."""
        waves = waves - self.preemphasis * functional.pad(waves, (1, 0))[:, :-1]
        fourier, mel = self.fourier.to(waves.device), self.mel.to(waves.device)
        width = fourier.shape[2]
        if frames is None:
            spectrum = functional.conv1d(waves[:, None], fourier, stride=self.hop, padding=width // 2)[..., :-1]
        else:  # the same sums, but cuDNN would run a convolution in TF32, whose noise would fill the quiet bands
            spectrum = fourier[:, 0] @ functional.pad(waves, (width // 2,) * 2).unfold(1, width, self.hop)[:, :-1].mT
        real, imaginary = (spectrum * spectrum).chunk(2, dim=1)
        return standardise(torch.log(mel @ (real + imaginary) + 2**-24), frames).transpose(1, 2)


class _Block(nn.Module):
    def __init__(self, layer: Any, positions: Tensor) -> None:
        super().__init__()
        self.first = _feed_forward(layer.norm_feed_forward1, layer.feed_forward1)
        self.attention = _Attention(layer.norm_self_att, layer.self_attn, positions)
        self.convolution = _Convolution(layer.norm_conv, layer.conv)
        self.second = _feed_forward(layer.norm_feed_forward2, layer.feed_forward2)
        self.norm = layer.norm_out

    def forward(self, x: Tensor, mask: Tensor | None) -> Any:
        x = x + self.first(x)
        x = x + self.attention(x, mask)
        x = x + self.convolution(x, mask)
        return self.norm(x + self.second(x))


class _Attention(nn.Module):
    def __init__(self, norm: nn.Module, source: Any, positions: Tensor) -> None:
        super().__init__()
        self.heads, self.width = source.bias_u.shape
        parts = [_scaled(source.q_proj, source.scaling), source.k_proj, source.v_proj]
        biases = [torch.zeros(part.out_features) if part.bias is None else part.bias for part in parts]
        biases[0] = biases[0] + source.scaling * source.bias_u.flatten()
        self.norm = norm
        self.qkv = linear_from(torch.cat([part.weight for part in parts]), torch.cat(biases))
        self.position_bias = nn.Buffer(source.scaling * (source.bias_v - source.bias_u)[:, None])
        keys = source.relative_k_proj(positions).unflatten(1, (self.heads, self.width))
        self.position_keys = nn.Buffer(keys.permute(1, 2, 0).contiguous())  # (heads, width, distances, descending)
        self.out = source.o_proj

    def forward(self, x: Tensor, mask: Tensor | None) -> Any:
        n = x.shape[1]
        q, k, v = (part.unflatten(2, (self.heads, self.width)) for part in self.qkv(self.norm(x)).chunk(3, dim=2))
        q = q.transpose(1, 2)
        middle = self.position_keys.shape[2] // 2
        by_distance = (q + self.position_bias) @ self.position_keys.narrow(2, middle - n, 2 * n)
        # Reading rows of 2n as rows of 2n - 1 shifts each one further, which turns distances into key positions.
        by_key = by_distance.flatten(2).narrow(2, n - 1, n * (2 * n - 1)).unflatten(2, (n, 2 * n - 1)).narrow(3, 0, n)
        scores = q @ k.permute(0, 2, 3, 1) + by_key
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None], -torch.inf)
        return self.out((scores.softmax(3) @ v.transpose(1, 2)).transpose(1, 2).flatten(2))


class _Convolution(nn.Module):
    def __init__(self, norm: nn.Module, source: Any) -> None:
        super().__init__()
        self.norm = norm
        self.expand = linear_from(source.pointwise_conv1.weight[..., 0], source.pointwise_conv1.bias)
        folded: Any = nn.utils.fuse_conv_bn_eval(source.depthwise_conv, source.norm)
        self.kernel, self.bias = nn.Buffer(folded.weight.detach()[:, :, None]), nn.Buffer(folded.bias.detach())
        self.out = linear_from(source.pointwise_conv2.weight[..., 0], source.pointwise_conv2.bias)

    def forward(self, x: Tensor, mask: Tensor | None) -> Any:
        x = functional.glu(self.expand(self.norm(x)))
        if mask is not None:
            x = x * mask[..., None]
        # ONNX Runtime has a fast depthwise kernel for images only, so the sequence is an image one pixel high.
        image = x[:, None].permute(0, 3, 1, 2)
        image = functional.conv2d(image, self.kernel, self.bias, padding="same", groups=len(self.kernel))
        return self.out(functional.silu(image.permute(0, 2, 3, 1)).flatten(1, 2))


def _feed_forward(norm: nn.Module, source: Any) -> nn.Module:
    return nn.Sequential(norm, source.linear1, nn.SiLU(), _scaled(source.linear2, 0.5))


def _scaled(layer: nn.Linear, factor: float) -> nn.Linear:
    for parameter in layer.parameters():
        parameter.mul_(factor)
    return layer
