"""Rank a collection for queries. Experiments and indexes both search through this."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import attrs
import numpy as np

from sketchseek.codes.hamming import HammingIndex
from sketchseek.codes.lookup import LookupIndex
from sketchseek.components.base import Component, component
from sketchseek.components.parameters import Count
from sketchseek.data.arrays import Array
from sketchseek.data.layout import Layout
from sketchseek.data.text_query import TextQuery
from sketchseek.errors import PluginError
from sketchseek.retrieval.collection import Collection
from sketchseek.retrieval.decoding import CodeDecoder
from sketchseek.runtime.threads import parallel_map


@attrs.frozen(eq=False)
class Query:
    """A query of any form, ready to be hashed and verified.

    Attributes
    ----------
    view : str
        "image", "layout" or "text".
    vectors : float array, (layouts, d)
    meaning : TextQuery, Layout or None
        What a reranker checks photos against.
    objects : sequence of int
        The objects that a text or a partial layout names, as positions in the vocabulary.
    masks : float array, (masks, cells)
        The mean of a text's layouts.
    """

    view: str
    vectors: Array
    meaning: TextQuery | Layout | None
    objects: Sequence[int] = ()
    masks: Array = attrs.Factory(lambda: np.empty((0, 0)))


@component
class Ranker(Component):
    """Codes and held objects give a shortlist, which a reranker puts in order.

    Parameters
    ----------
    shortlist : int
        How many photos the codes put forward. As many again come from a query's ``objects``.
    layouts : "nearest", "mean" or "decoded"
        How a text's many layouts become codes. "nearest" ranks a photo by the nearest of their
        codes, as in the paper, and "mean" by the code of their mean. "decoded" learns to read
        from a photo's code the chance that it holds each object, and ranks by that; it reads
        bits, so with other codes it is "mean".
    """

    shortlist: Count = 2000
    layouts: Literal["nearest", "mean", "decoded"] = "nearest"

    def fit(self, codes: Array, masks: Array, held: Array) -> Self:
        """Learn from the training photos, as :meth:`CodeDecoder.fit` does."""
        self.decoder_ = CodeDecoder.fit(codes, masks, held)
        return self

    def get_state(self) -> dict[str, Any]:
        return attrs.asdict(self.decoder_) if hasattr(self, "decoder_") else {}

    def set_state(self, state: Mapping[str, Any]) -> None:
        if state:
            self.decoder_ = CodeDecoder(**state)

    def decodes(self, distance: str) -> bool:
        return self.layouts == "decoded" and distance == "hamming"

    def _nearest(
        self, query: Query, photos: Collection, hasher: Any, count: int
    ) -> tuple[Array, Array]:
        """The nearest photos' ids, and their nearness from 0 to 1."""
        vectors = query.vectors if self.layouts == "nearest" else query.vectors.mean(axis=0)[None]
        if isinstance(photos.codes, LookupIndex):
            asked = np.asarray(hasher.tables(vectors, query.view), np.float32)
            if (
                asked.shape != (len(vectors), photos.codes.blocks.shape[1], 256)
                or not np.isfinite(asked).all()
            ):
                raise PluginError(f"{hasher!r} must give finite tables of 256 for each byte")
            least, most = asked.min(2).sum(1).min(), asked.max(2).sum(1).max() + 1e-9
        else:
            is_decoded = self._decodes(query)
            asked = (
                self.decoder_.code(query.masks)[None]
                if is_decoded
                else hasher.encode(vectors, query.view)
            )
            least, most = 0, photos.codes.bits
        distances, ids = photos.codes.search(asked, count)
        ids, distances = _nearest_of_any(ids, distances, count)
        return ids, np.clip(1 - (distances - least) / (most - least), 0, 1)

    def _decodes(self, query: Query) -> bool:
        return query.view == "text" and self.layouts == "decoded" and hasattr(self, "decoder_")

    def rank(
        self, queries: Sequence[Query], photos: Collection, hasher: Any, reranker: Any, top: int
    ) -> list[tuple[Array, Array]]:
        """The ids and scores of the ``top`` photos for each query, with ties in order of id.

        Codes score the share of bits that agree. A reranker, or else the decoder, gives the
        shortlist its own scores from 0 to 1, and further photos follow with that share less 1.
        """

        def one(query: Query) -> tuple[Array, Array]:
            is_rescored = reranker is not None or self._decodes(query)
            count = max(top, self.shortlist) if is_rescored else top
            ids, agreement = self._nearest(query, photos, hasher, count)
            if not is_rescored or len(ids) == 0:
                return ids, agreement
            listed = np.sort(ids[: self.shortlist])
            if reranker is None:
                assert isinstance(photos.codes, HammingIndex)
                scores = self.decoder_.chances(query.masks, photos.codes.unpacked(listed))
            else:
                if query.objects:
                    holders = photos.likeliest_to_hold(query.objects, self.shortlist)
                    listed = np.union1d(listed, holders)
                scores = _verified(reranker, query, np.asarray(photos.records[listed]))
            order, rest = np.argsort(-scores, kind="stable"), ~np.isin(ids, listed)
            return (
                np.concatenate([listed[order], ids[rest]])[:top],
                np.concatenate([scores[order], agreement[rest] - 1])[:top],
            )

        return parallel_map(one, queries)


def _verified(reranker: Any, query: Query, records: Array) -> Array:
    scores = np.asarray(reranker.score(query.meaning, records))
    if scores.shape != (len(records),) or not np.all((scores >= 0) & (scores <= 1)):
        raise PluginError(f"{reranker!r} must give each record a score from 0 to 1")
    return scores


def _nearest_of_any(ids: Array, distances: Array, count: int) -> tuple[Array, Array]:
    """Merge the neighbours of several codes, keeping each photo's smallest distance."""
    if len(ids) == 1:
        return ids[0], distances[0]
    # No photo beyond the last neighbour of the luckiest code can be among the nearest.
    within = distances <= distances[:, -1:].astype(float).min(initial=np.inf)
    ids, distances = ids[within], distances[within]
    order = np.lexsort((ids, distances))
    firsts = order[np.sort(np.unique(ids[order], return_index=True)[1])[:count]]
    return ids[firsts], distances[firsts]
