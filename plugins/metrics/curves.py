"""Precision against recall."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from sketchseek import Array, Rankings, component

from .radius import within_each_radius
from .ties import Groups, RankMetric

_STEPS = 20


@component
class PrecisionRecallCurve(RankMetric):
    """Draws precision against recall. Its figure in tables is the area under the curve.

    Parameters
    ----------
    by : "recall", "interpolated" or "radius"
        The points of the curve. They are each query's precision on reaching a recall of 0, 0.05,
        ..., 1; or the best precision at that recall or beyond, as in trec_eval; or the precision
        and recall within each Hamming radius, which leaves out pipelines without bits.
    """

    by: Literal["recall", "interpolated", "radius"] = "recall"

    @property
    def label(self) -> str:
        variant = {"recall": "", "interpolated": "interpolated", "radius": "by radius"}[self.by]
        return self._labelled("PR area", None, variant)

    @property
    def convention(self) -> str:
        if self.by == "radius":
            return (
                "a point for each Hamming radius, at which queries that find nothing are left out"
            )
        which = "the precision on reaching" if self.by == "recall" else "the best precision from"
        ties = "keep the database's order" if self.ties == "order" else "are spread evenly"
        return f"{which} each of {_STEPS + 1} levels of recall; tied hits {ties}"

    def per_query(self, rankings: Rankings) -> Array:
        recall, precision = self.curve(rankings).values()
        if self.by == "radius":
            steps = np.diff(recall, axis=1, prepend=0)
            return np.asarray(np.sum(steps * np.nan_to_num(precision), axis=1))
        return np.asarray(np.trapezoid(precision, recall, axis=1))

    def curve(self, rankings: Rankings) -> Mapping[str, Array]:
        if self.by != "radius":
            precision = super().per_query(rankings)
            recall = np.broadcast_to(np.linspace(0, 1, _STEPS + 1), precision.shape)
        elif rankings.hamming:
            found, hits = within_each_radius(rankings)
            with np.errstate(invalid="ignore"):
                recall, precision = hits / hits[:, -1:], hits / found
        else:
            recall = precision = np.full((len(rankings.scores), 1), np.nan)
        return {"recall": recall, "precision": precision}

    def _measure(self, groups: Groups, candidates: int) -> Array:
        precision = np.full((len(groups.relevant), _STEPS + 1), np.nan)
        counted = np.flatnonzero(groups.relevant)
        relevant = groups.relevant[counted, None]
        wanted = np.maximum(-(-relevant * np.arange(_STEPS + 1) // _STEPS), 1)
        # Hits are numbered through all queries, so that one search finds the group of each.
        numbers = np.cumsum(relevant)[:, None] - relevant + wanted
        held, before = np.searchsorted(np.cumsum(groups.hits), numbers), groups.hits_before

        def at(group: Array | slice, hit: Array) -> Array:
            spacing = (groups.size[group] + 1) / (groups.hits[group] + 1)
            return np.asarray(hit / (groups.start[group] + (hit - before[group]) * spacing))

        precision[counted] = at(held, wanted)
        if self.by == "interpolated":
            # Within a group, precision only rises or only falls, so it is best at either end.
            firsts, lasts = at(slice(None), before + 1), at(slice(None), before + groups.hits)
            for query, own in zip(counted, held, strict=True):
                span = slice(own[0], own[-1] + 1)
                later = np.maximum(lasts[span], np.append(firsts[span][1:], 0))
                best = np.maximum.accumulate(later[::-1])[::-1]
                precision[query] = np.maximum(precision[query], best[own - own[0]])
        return precision
