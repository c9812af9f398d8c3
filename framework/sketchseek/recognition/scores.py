"""Get scores from any classifier, also for examples that it has not seen."""

from typing import Any

import numpy as np

from sketchseek.data.arrays import Array
from sketchseek.errors import PluginError

#: The most examples that a threshold is set on.
SAMPLE = 2000


def spared(count: int) -> Array:
    """The positions of the training items that are left out to calibrate on."""
    return np.random.default_rng(1).permutation(count)[: min(SAMPLE, count // 8 + 1)]


def scores_of(classifier: Any, vectors: Array) -> Array:
    if hasattr(classifier, "predict_proba"):
        scores = np.asarray(classifier.predict_proba(vectors))
    elif hasattr(classifier, "decision_function"):
        scores = np.asarray(classifier.decision_function(vectors))
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    else:
        scores = 1.0 * (classifier.predict(vectors)[:, None] == classifier.classes_)
    if scores.shape != (len(vectors), len(classifier.classes_)) or np.isnan(scores).any():
        raise PluginError(
            f"{classifier!r} must give a score, not NaN, for each sketch and category"
        )
    return scores


def trial_scores(classifier: Any, seen: Array, labels: Array, unseen: Array) -> Array | None:
    """Fit it and score the unseen vectors. None if it needs more examples than these."""
    if len(set(labels)) < 2:
        return None
    try:
        classifier.fit(seen, labels)
        return scores_of(classifier, unseen)
    except ValueError:
        return None
