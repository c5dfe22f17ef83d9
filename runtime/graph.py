"""Runs an exported network on ONNX Runtime."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from runtime.arrays import Floats
from runtime.errors import OfftopicError

# Part of every cache key. Raise it when a change to an exported network, or to the exporter, changes the graph.
_EXPORT_VERSION = 1
_PROVIDERS = ["CPUExecutionProvider"]
_SLOWER_FUSIONS = ["SkipLayerNormFusion"]


class Graph:
    """A network on one core a call. Threads share its weights, and a call's result does not depend on theirs."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every input length
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(
                path, options, providers=_PROVIDERS, disabled_optimizers=_SLOWER_FUSIONS
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise OfftopicError(f"{path} is damaged: delete {path.parent} and run again ({error})") from error
        self._names = [port.name for port in self._session.get_inputs()]

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        return list(self._session.run(None, dict(zip(self._names, inputs, strict=True))))


def export_key() -> str:
    """What an exported graph depends on, besides the model."""
    return f"v{_EXPORT_VERSION} {weight_levels()}"


@cache
def weight_levels() -> int:
    """The largest int8 weight whose products are exact here.

    On x86 without VNNI, each pair of uint8 x int8 products is summed in 16 bits, and 2 x 255 x 64 just fits.
    """
    graph = Path(__file__).with_name("probe.onnx")  # one node, MatMulInteger(a, b); building it costs half a second
    probe = onnxruntime.InferenceSession(graph, providers=_PROVIDERS)
    (product,) = probe.run(None, {"a": np.full((8, 64), 255, np.uint8), "b": np.full((64, 16), 127, np.int8)})
    return 127 if (product == 64 * 255 * 127).all() else 64
