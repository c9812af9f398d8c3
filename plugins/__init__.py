"""The built-in plugins. They register through the same hooks as anyone else's."""

from collections.abc import Callable
from pathlib import Path

import sketchseek

_COMPONENTS = {
    "featurizer": {
        "orientation": "features.orientation:OrientationDescriptors",
        "gist": "features.gist:Gist",
        "pixels": "features.pixels:RawPixels",
    },
    "quantizer": {
        "hard": "features.hard:HardQuantizer",
        "soft": "features.soft:SoftQuantizer",
        "pyramid": "features.pyramid:SpatialPyramid",
    },
    "transform": {"power": "features.power:PowerTransform"},
    "classifier": {
        "knn": "classifiers.knn:NearestNeighbours",
        "svm": "classifiers.svm:OneVsAllSVM",
    },
    "metric": {"accuracy": "metrics.accuracy:Accuracy"},
    "dataset": {
        "sketch-folder": "datasets.sketch_folder:SketchFolder",
        "tu-berlin": "datasets.tu_berlin:TUBerlin",
        "quickdraw": "datasets.quickdraw:QuickDraw",
        "generated-sketches": "datasets.generated_sketches:GeneratedSketches",
    },
}


@sketchseek.hookimpl
def sketchseek_components(register: Callable[[str, str, str], None]) -> None:
    for kind, components in _COMPONENTS.items():
        for name, target in components.items():
            register(kind, name, f"{__name__}.{target}")


@sketchseek.hookimpl
def sketchseek_registries(register: Callable[[Path], None]) -> None:
    # A wheel carries a copy inside this package. In a checkout the file is at the root.
    packaged = Path(__file__).with_name("registry.yaml")
    register(packaged if packaged.exists() else packaged.parent.with_name("registry.yaml"))
