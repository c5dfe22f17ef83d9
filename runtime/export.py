"""The one ONNX exporter: a torch module in, a graph with int8 matrix products out."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from runtime.graph import weight_levels


class _Int8Linear(nn.Module):
    """A linear layer with per-channel 8-bit weights, whose input is quantised afresh on every call.

    Quantising before the export means that no float copy of the graph is ever built or written.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        scale = weight.abs().amax(1).clamp_min(1e-12) / weight_levels()
        self.levels = nn.Buffer((weight / scale[:, None]).round().to(torch.int8).T.contiguous())
        self.scale = nn.Buffer(scale)
        self.zero = nn.Buffer(torch.tensor(0, dtype=torch.int8))
        self.bias = nn.Buffer(torch.zeros_like(scale) if linear.bias is None else linear.bias.detach().float())

    def forward(self, x: Tensor) -> Tensor:
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (x, self.levels, self.scale, self.zero, self.bias),
            dtype=x.dtype,
            shape=(*x.shape[:-1], len(self.scale)),
            version=1,
        )


class _RowScaled(nn.Module):
    """Gives each row its own scale, so that one token's outliers do not take the precision of all the others."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.product = _Int8Linear(linear)
        self.bias, self.product.bias = nn.Buffer(self.product.bias), nn.Buffer(0 * self.product.bias)

    def forward(self, x: Tensor) -> Tensor:
        scale = x.abs().amax(-1, keepdim=True) + 1e-9
        product: Tensor = self.product(x * scale.reciprocal())
        return product * scale + self.bias


def quantise(module: nn.Module, by_row: bool = False) -> None:
    """Replaces every linear layer below `module`, which from then on serves only for `export`."""
    for name, child in list(module.named_children()):
        if isinstance(child, nn.Linear):
            setattr(module, name, _RowScaled(child) if by_row else _Int8Linear(child))
        else:
            quantise(child, by_row)


def export(module: nn.Module, example: Sequence[Tensor], free_axes: Sequence[int | None], path: Path) -> None:
    """Writes the graph. `free_axes` gives, for each input, the axis whose length may vary."""
    shapes = tuple(None if axis is None else {axis: torch.export.Dim.DYNAMIC} for axis in free_axes)
    with torch.no_grad():
        torch.onnx.export(module.eval(), tuple(example), path, dynamic_shapes=shapes, opset_version=20, verbose=False)
