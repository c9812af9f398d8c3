"""Intervals and paired tests over the results of single items."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

from sketchseek.data.arrays import Array


def margin(values: Array) -> float | None:
    """Half the width of Student's 95% interval for the mean; None for fewer than two values."""
    if len(values) < 2:
        return None
    return float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))


def p_value(differences: Array) -> float:
    """Of the two-sided paired t-test."""
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    if error == 0:
        return float(not differences.any())
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding among them stays at the level used."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(map(float, adjusted))


def confusion_shares(categories: Array, truths: Array, answers: Array) -> Array:
    """For each of the sorted categories, the share of its items that got each answer."""
    counts = np.zeros((len(categories), len(categories)))
    np.add.at(
        counts, (np.searchsorted(categories, truths), np.searchsorted(categories, answers)), 1
    )
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
