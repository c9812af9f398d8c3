"""Every public name. Use them as ``sketchseek.NAME``; other modules may change."""

from sketchseek.components.base import Component, component
from sketchseek.components.evaluation import Dataset, Metric
from sketchseek.components.factory import create
from sketchseek.components.listing import ComponentInfo, plugin_problems, plugins
from sketchseek.components.parameters import Count, Positive, Range, Seed, Share
from sketchseek.components.recognition import Classifier, Featurizer, Quantizer, Transform
from sketchseek.config.registry import registry_names
from sketchseek.data.arrays import Array
from sketchseek.data.rankings import Rankings
from sketchseek.data.sketch import Sketch
from sketchseek.data.sketch_set import SketchSet
from sketchseek.errors import (
    ConfigError,
    InputError,
    ModelError,
    ParameterError,
    PluginError,
    SketchseekError,
    unknown,
)
from sketchseek.experiments.results import Results
from sketchseek.readers.download import download, find_data, find_folder_or_zip
from sketchseek.readers.sketches import (
    SKETCH_SUFFIXES,
    read_sketch_file,
    read_sketches,
    sketch_files,
)
from sketchseek.readers.source import File, Source
from sketchseek.recognition.canvas import Canvas
from sketchseek.recognition.recognizer import Prediction, Recognition, Recognizer
from sketchseek.runtime.compiled import kernel
from sketchseek.runtime.progress import progress, show_progress
from sketchseek.runtime.threads import batches, parallel_map, threads
from sketchseek.workflows import recognize, run, train

__all__ = [
    "SKETCH_SUFFIXES",
    "Array",
    "Canvas",
    "Classifier",
    "Component",
    "ComponentInfo",
    "ConfigError",
    "Count",
    "Dataset",
    "Featurizer",
    "File",
    "InputError",
    "Metric",
    "ModelError",
    "ParameterError",
    "PluginError",
    "Positive",
    "Prediction",
    "Quantizer",
    "Range",
    "Rankings",
    "Recognition",
    "Recognizer",
    "Results",
    "Seed",
    "Share",
    "Sketch",
    "SketchSet",
    "SketchseekError",
    "Source",
    "Transform",
    "batches",
    "component",
    "create",
    "download",
    "find_data",
    "find_folder_or_zip",
    "kernel",
    "parallel_map",
    "plugin_problems",
    "plugins",
    "progress",
    "read_sketch_file",
    "read_sketches",
    "recognize",
    "registry_names",
    "run",
    "show_progress",
    "sketch_files",
    "threads",
    "train",
    "unknown",
]
