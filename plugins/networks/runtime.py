"""Compile graphs and run them. This is the one place that imports OpenVINO."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from sketchseek import Array

from .built import built, built_path
from .checkpoint import Checkpoint

# Importing OpenVINO reports usage to its makers unless this is set.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino as ov
import openvino.opset13 as ops

__all__ = ["Network", "compiled", "ops", "ov"]

_compiling = threading.Lock()
_SETTINGS = {
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": "64",
    "ENABLE_CPU_PINNING": False,
    "ENABLE_HYPER_THREADING": True,
}


class Network:
    """A compiled graph. Each call runs on one thread, so results do not depend on how many."""

    def __init__(self, blob: Any, streams: int) -> None:
        self._blob = np.frombuffer(blob, np.uint8)  # the model points into it
        self._model = ov.Core().import_model(
            ov.Tensor(self._blob, shared_memory=True), "CPU", _settings(streams)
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
    with _compiling:
        return _compiled(graph, checkpoint, arguments, os.getpid())


@cache
def _compiled(
    graph: Callable[..., Any], checkpoint: Checkpoint, arguments: tuple[int, ...], process: int
) -> Network:
    core = ov.Core()

    def build() -> Any:
        model = core.compile_model(graph(checkpoint, *arguments), "CPU", _settings(1))
        return model.export_model().getbuffer()

    machine = [
        core.get_property("CPU", p) for p in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    ]
    machine += [ov.get_version(), os.environ.get("ONEDNN_MAX_CPU_ISA"), _SETTINGS]
    path = built_path(graph.__name__, checkpoint.key, arguments, machine)
    # Each stream takes time to set up, which a query should not wait for.
    streams = 1 if graph.__name__.endswith("text") else os.process_cpu_count() or 1
    return Network(built(path, build), streams)


def _settings(streams: int) -> dict[str, Any]:
    return _SETTINGS | {"NUM_STREAMS": str(streams), "INFERENCE_NUM_THREADS": streams}
