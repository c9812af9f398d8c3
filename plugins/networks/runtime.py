"""Compile graphs and run them. This is the one place that imports OpenVINO."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from llvmlite import binding

from sketchseek import Array

from .built import built, built_path
from .checkpoint import Checkpoint

# Importing OpenVINO reports usage to its makers unless this is set.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino as ov
import openvino.opset13 as ops

__all__ = ["Network", "compiled", "lacks_vnni", "ops", "ov"]
# Networks load side by side, but are built one at a time, since that takes much memory.
_building = threading.Lock()
_loading: dict[Callable[..., Any], threading.Lock] = {}
# So many activations share a scale when they are rounded to 8 bits.
_GROUP = 64
_SETTINGS = {
    "INFERENCE_PRECISION_HINT": "f32",
    "ENABLE_CPU_PINNING": False,
    "ENABLE_HYPER_THREADING": True,
}


class Network:
    """A compiled graph. Each call runs on one thread, so results do not depend on how many."""

    def __init__(self, blob: Any, settings: dict[str, Any]) -> None:
        self._blob = np.frombuffer(blob, np.uint8)  # the model points into it
        self._model = ov.Core().import_model(
            ov.Tensor(self._blob, shared_memory=True), "CPU", settings
        )
        self._idle: SimpleQueue[Any] = SimpleQueue()

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        with self._request() as request:
            return tuple(request.infer(list(inputs)).to_tuple())

    @contextmanager
    def _request(self) -> Iterator[Any]:
        try:
            request = self._idle.get_nowait()
        except Empty:
            request = self._model.create_infer_request()
        yield request
        self._idle.put(request)


def compiled(graph: Callable[..., Any], checkpoint: Checkpoint, *arguments: int) -> Network:
    """The network that ``graph(checkpoint, *arguments)`` describes, built once on each machine."""
    with _loading.setdefault(graph, threading.Lock()):
        return _compiled(graph, checkpoint, arguments, os.getpid())


@cache
def _compiled(
    graph: Callable[..., Any], checkpoint: Checkpoint, arguments: tuple[int, ...], process: int
) -> Network:
    core = ov.Core()

    machine = [
        core.get_property("CPU", p) for p in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    ]
    machine += [ov.get_version(), os.environ.get("ONEDNN_MAX_CPU_ISA"), _settings(1)]
    # Each stream takes time to set up, which a query should not wait for.
    streams = 1 if graph.__name__.endswith("text") else os.process_cpu_count() or 1

    def build() -> Any:
        model = core.compile_model(graph(checkpoint, *arguments), "CPU", _settings(1))
        return model.export_model().getbuffer()

    path = built_path(graph.__name__, checkpoint.key, arguments, machine)
    with _building:
        blob = built(path, build)
    return Network(blob, _settings(streams))


@cache
def lacks_vnni() -> bool:
    """Whether this is an x86 CPU without the instructions that OpenVINO's own rounding needs."""
    has = binding.get_host_cpu_features()
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
    is_limited = limit in ("SSE41", "AVX", "AVX2", "AVX512_CORE")
    return "avx2" in has and (is_limited or not (has["avxvnni"] or has["avx512vnni"]))


def _settings(streams: int) -> dict[str, Any]:
    threads = {"NUM_STREAMS": str(streams), "INFERENCE_NUM_THREADS": streams}
    group = 0 if lacks_vnni() else _GROUP
    return _SETTINGS | threads | {"DYNAMIC_QUANTIZATION_GROUP_SIZE": str(group)}
