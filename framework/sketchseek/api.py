"""Every public name. Use them as ``sketchseek.NAME``; other modules may change."""

from sketchseek.analysis.study import Analysis
from sketchseek.codes.hamming import HammingIndex
from sketchseek.components.base import Component, component
from sketchseek.components.discovery import load_plugin
from sketchseek.components.evaluation import Dataset, Metric
from sketchseek.components.extras import require_extra
from sketchseek.components.factory import create
from sketchseek.components.listing import ComponentInfo, plugin_problems, plugins
from sketchseek.components.parameters import Count, Positive, Range, Seed, Share
from sketchseek.components.recognition import Classifier, Featurizer, Quantizer, Transform
from sketchseek.components.retrieval import (
    Converter,
    Explanation,
    Hasher,
    ImageConverter,
    Match,
    Reranker,
    TextConverter,
)
from sketchseek.config.registry import registry_names
from sketchseek.data.arrays import Array
from sketchseek.data.layout import LAYOUT_SIZE, Layout, box_coverage, coverage, paint
from sketchseek.data.rankings import Rankings
from sketchseek.data.regions import PRESENT_AREA, Regions, find_regions
from sketchseek.data.relations import Spatial, relation_margin
from sketchseek.data.scenes import VOID, Examples, Scene, SceneSet, TextCase
from sketchseek.data.sketch import Sketch
from sketchseek.data.sketch_set import SketchSet
from sketchseek.data.text_query import MAX_THINGS, Relation, TextQuery, Thing
from sketchseek.data.vocabulary import Vocabulary
from sketchseek.errors import (
    CacheError,
    ClusterError,
    ConfigError,
    ExperimentError,
    InputError,
    ModelError,
    ParameterError,
    PhotoIndexError,
    PluginError,
    SketchseekError,
    naming,
    nearest,
    unknown,
)
from sketchseek.experiments.runner import Work
from sketchseek.photo_index.contact_sheet import write_contact_sheet
from sketchseek.photo_index.searching import Answer, Hit, PhotoIndex
from sketchseek.photo_index.updating import IndexSummary
from sketchseek.readers.download import download, find_data, find_folder_or_zip
from sketchseek.readers.images import IMAGE_SUFFIXES, decode_image
from sketchseek.readers.photos import (
    photo_pixels,
    photo_size,
    read_image,
    read_label_map,
    read_photo,
)
from sketchseek.readers.sketches import (
    SKETCH_SUFFIXES,
    read_sketch_file,
    read_sketches,
    sketch_files,
)
from sketchseek.readers.source import File, Source
from sketchseek.recognition.canvas import Canvas
from sketchseek.recognition.recognizer import Prediction, Recognition, Recognizer
from sketchseek.results.comparisons import Comparison
from sketchseek.results.records import Measurement, PartResults, Results
from sketchseek.retrieval.regression import fit_kernel_ridge, fit_logistic
from sketchseek.retrieval.retriever import Retriever
from sketchseek.runtime.compiled import kernel
from sketchseek.runtime.progress import progress, show_progress
from sketchseek.runtime.scratch import room_for
from sketchseek.runtime.threads import batches, parallel_map, threads
from sketchseek.scaffold.writer import new_plugin
from sketchseek.stages.cache import StageCache
from sketchseek.web.serving import serve
from sketchseek.workflows import (
    analyze,
    compare,
    dry_run,
    index,
    recognize,
    run,
    search,
    teach,
    train,
)

__all__ = [
    "IMAGE_SUFFIXES",
    "LAYOUT_SIZE",
    "MAX_THINGS",
    "PRESENT_AREA",
    "SKETCH_SUFFIXES",
    "VOID",
    "Analysis",
    "Answer",
    "Array",
    "CacheError",
    "Canvas",
    "Classifier",
    "ClusterError",
    "Comparison",
    "Component",
    "ComponentInfo",
    "ConfigError",
    "Converter",
    "Count",
    "Dataset",
    "Examples",
    "ExperimentError",
    "Explanation",
    "Featurizer",
    "File",
    "HammingIndex",
    "Hasher",
    "Hit",
    "ImageConverter",
    "IndexSummary",
    "InputError",
    "Layout",
    "Match",
    "Measurement",
    "Metric",
    "ModelError",
    "ParameterError",
    "PartResults",
    "PhotoIndex",
    "PhotoIndexError",
    "PluginError",
    "Positive",
    "Prediction",
    "Quantizer",
    "Range",
    "Rankings",
    "Recognition",
    "Recognizer",
    "Regions",
    "Relation",
    "Reranker",
    "Results",
    "Retriever",
    "Scene",
    "SceneSet",
    "Seed",
    "Share",
    "Sketch",
    "SketchSet",
    "SketchseekError",
    "Source",
    "Spatial",
    "StageCache",
    "TextCase",
    "TextConverter",
    "TextQuery",
    "Thing",
    "Transform",
    "Vocabulary",
    "Work",
    "analyze",
    "batches",
    "box_coverage",
    "compare",
    "component",
    "coverage",
    "create",
    "decode_image",
    "download",
    "dry_run",
    "find_data",
    "find_folder_or_zip",
    "find_regions",
    "fit_kernel_ridge",
    "fit_logistic",
    "index",
    "kernel",
    "load_plugin",
    "naming",
    "nearest",
    "new_plugin",
    "paint",
    "parallel_map",
    "photo_pixels",
    "photo_size",
    "plugin_problems",
    "plugins",
    "progress",
    "read_image",
    "read_label_map",
    "read_photo",
    "read_sketch_file",
    "read_sketches",
    "recognize",
    "registry_names",
    "relation_margin",
    "require_extra",
    "room_for",
    "run",
    "search",
    "serve",
    "show_progress",
    "sketch_files",
    "teach",
    "threads",
    "train",
    "unknown",
    "write_contact_sheet",
]
