"""How the many layouts of a text become codes."""

from collections.abc import Mapping
from typing import Any, Literal

from sketchseek import Search, component

from .decoding import CodeDecoder


@component
class SemanticSearch(Search):
    """Codes and the objects that photos hold give a shortlist, which a reranker puts in order.

    Parameters
    ----------
    shortlist : int
        How many photos the codes put forward. As many again come from a query's objects.
    layouts : "nearest", "mean" or "decoded"
        How a text's many layouts become codes. "nearest" ranks a photo by the nearest of their
        codes, as in the paper, and "mean" by the code of their mean. "decoded" learns to read
        from a photo's code the chance that it holds each object, and where, and ranks by that.
        It reads bits and product codes; with other codes it is "mean".
    """

    layouts: Literal["nearest", "mean", "decoded"] = "nearest"

    def __attrs_post_init__(self) -> None:
        self.decoder: CodeDecoder | None = None

    def get_state(self) -> dict[str, Any]:
        return self.decoder.state() if self.decoder else {}

    def set_state(self, state: Mapping[str, Any]) -> None:
        self.decoder = CodeDecoder(**state) if state else None
