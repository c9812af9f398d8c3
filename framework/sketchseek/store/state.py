"""Split fitted state into JSON and named binary parts, and put it back together."""

import io
import math
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sklearn

from sketchseek.components.base import Component
from sketchseek.errors import ModelError

_VERSION = "_sklearn_version"

# Beyond what skops trusts itself: the helpers that scikit-learn's estimators hold once fitted.
TRUSTED_TYPES = (
    "numpy.dtype",
    "sklearn._loss._loss.CyHalfBinomialLoss",
    "sklearn._loss._loss.CyHalfMultinomialLoss",
    "sklearn._loss.link.Interval",
    "sklearn._loss.link.LogitLink",
    "sklearn._loss.link.MultinomialLogit",
    "sklearn._loss.loss.HalfBinomialLoss",
    "sklearn._loss.loss.HalfMultinomialLoss",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
)


def get_state(instance: Any) -> dict[str, Any]:
    if isinstance(instance, Component):
        return instance.get_state()
    parameters = instance.get_params()
    if any("__" in key for key in parameters):  # a Pipeline fits the very estimators that it holds
        parameters = {}
    state = {key: value for key, value in vars(instance).items() if key not in parameters}
    return state | {_VERSION: sklearn.__version__}


def set_state(instance: Any, state: Mapping[str, Any]) -> None:
    if isinstance(instance, Component):
        instance.set_state(state)
    else:
        vars(instance).update({key: value for key, value in state.items() if key != _VERSION})
        if (written := state.get(_VERSION, sklearn.__version__)) != sklearn.__version__:
            warnings.warn(
                f"{type(instance).__name__} was fitted by scikit-learn {written}, and this is "
                f"{sklearn.__version__}. If it fails, install that version or train again.",
                stacklevel=1,
            )


def encode(value: Any, name: str, parts: dict[str, bytes | np.ndarray]) -> Any:
    """JSON for ``value``. Whatever JSON cannot hold goes into ``parts``."""
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    if type(value) in (list, tuple):
        items = [encode(item, f"{name}/{index}", parts) for index, item in enumerate(value)]
        return items if type(value) is list else {"tuple": items}
    if type(value) is dict and all(type(key) is str for key in value):
        return {"dict": {key: encode(item, f"{name}/{key}", parts) for key, item in value.items()}}
    is_scalar = isinstance(value, np.generic | float)
    if is_scalar or (isinstance(value, np.ndarray) and not value.dtype.hasobject):
        parts[f"{name}.npy"] = np.asarray(value)
        return {"scalar" if is_scalar else "array": f"{name}.npy"}

    import skops.io

    try:
        content = skops.io.dumps(value)
    except Exception as error:
        raise ModelError(f"{name} cannot be stored: {error}") from error
    _check_trusted(name, content)
    parts[f"{name}.skops"] = content
    return {"skops": f"{name}.skops"}


def decode(value: Any, read: Callable[[str], bytes]) -> Any:
    """The reverse of :func:`encode`, with ``read`` fetching a part."""
    if isinstance(value, list):
        return [decode(item, read) for item in value]
    if not isinstance(value, dict):
        return value
    [(form, content)] = value.items()
    if form == "tuple":
        return tuple(decode(content, read))
    if form == "dict":
        return {key: decode(item, read) for key, item in content.items()}
    if form in ("array", "scalar"):
        array = np.lib.format.read_array(io.BytesIO(read(content)), allow_pickle=False)
        return array if form == "array" else array[()]

    import skops.io

    stored = read(content)
    _check_trusted(content, stored)
    return skops.io.loads(stored, trusted=list(TRUSTED_TYPES))


def _check_trusted(name: str, content: bytes) -> None:
    import skops.io

    strangers = set(skops.io.get_untrusted_types(data=content)) - set(TRUSTED_TYPES)
    if strangers:
        raise ModelError(
            f"{name} holds {', '.join(sorted(strangers))}, which a model file may not contain. "
            "A component's state must be arrays, JSON values and scikit-learn estimators."
        )
