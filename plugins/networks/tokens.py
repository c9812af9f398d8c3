"""Tokenize without loading the whole vocabulary, which for SigLIP 2 takes seconds.

Byte-pair encoding can only ever use tokens that are substrings of the text. So the vocabulary is
kept as sorted arrays, and each text gets a tokenizer of the few tokens and merges that could apply.
"""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from sketchseek import Array

from .built import built, built_path
from .checkpoint import Checkpoint

_BYTES = [f"<0x{value:02X}>" for value in range(256)]


class Vocabulary:
    """``content`` is what :func:`_packed` makes of the settings of a ``tokenizers`` BPE model."""

    def __init__(self, content: Any) -> None:
        view = memoryview(content)
        start = 8 + int.from_bytes(view[:8])
        self._settings, count, self._longest, width = json.loads(bytes(view[8:start]))
        self._tokens = np.frombuffer(view, f"S{width}", count, start)
        numbers = np.frombuffer(view, np.int32, offset=start + count * width)
        self._ids, self._first = numbers[:count], numbers[count : 2 * count + 1]
        self._merges = numbers[2 * count + 1 :].reshape(-1, 3)
        self._cutter = Tokenizer.from_str(json.dumps(self._settings))

    def encode(self, text: str) -> list[int]:
        """The ids of the text's tokens. Special tokens are not added, and not read in the text."""
        model = self._settings["model"]
        words = self._cutter.pre_tokenizer.pre_tokenize_str(
            self._cutter.normalizer.normalize_str(text)
        )
        pieces = {
            word[start:stop] + suffix
            for word, _ in words
            for start in range(len(word))
            for stop in range(start + 1, min(start + self._longest, len(word)) + 1)
            for suffix in {"", model.get("end_of_word_suffix") or ""}
        }
        places = self._find(pieces | {_BYTES[value] for value in text.encode()})
        names = {place: self._tokens[place].decode() for place in places}
        merges = sorted(
            merge
            for place in places
            for merge in self._merges[self._first[place] : self._first[place + 1]].tolist()
        )
        small = model | {
            "vocab": {name: int(self._ids[place]) for place, name in names.items()},
            "merges": [[names[a], names[b]] for _, a, b in merges if a in names and b in names],
        }
        tokenizer = Tokenizer.from_str(json.dumps(self._settings | {"model": small}))
        return list(tokenizer.encode(text).ids)

    def _find(self, pieces: set[str]) -> list[int]:
        width = self._tokens.itemsize
        fitting = [piece for piece in map(str.encode, pieces) if len(piece) <= width]
        wanted = np.array([piece for piece in fitting if b"\0" not in piece], self._tokens.dtype)
        places = np.minimum(np.searchsorted(self._tokens, wanted), len(self._tokens) - 1)
        return list(places[self._tokens[places] == wanted].tolist())


def _packed(settings: dict[str, Any]) -> bytes:
    """A JSON header, the sorted tokens, their ids, and the merges that give each token."""
    ids, merges = settings["model"]["vocab"], settings["model"]["merges"]
    names = sorted((name for name in ids if "\0" not in name), key=str.encode)
    place = {name: index for index, name in enumerate(names)}
    table: Array = np.array(
        [(place[a + b], rank, place[a], place[b]) for rank, (a, b) in enumerate(merges)], np.int32
    ).reshape(-1, 4)
    table = table[np.argsort(table[:, 0], kind="stable")]
    first = np.searchsorted(table[:, 0], np.arange(len(names) + 1))
    tokens = np.array([name.encode() for name in names])
    tokens = tokens.astype(f"S{-(-tokens.itemsize // 4) * 4}")
    bare = {key: settings[key] for key in ("normalizer", "pre_tokenizer")}
    bare["model"] = settings["model"] | {"vocab": {}, "merges": [], "unk_token": None}
    header = json.dumps([bare, len(names), max(map(len, names)), tokens.itemsize]).encode()
    header += b" " * (-len(header) % 4)
    numbers = np.concatenate([[ids[name] for name in names], first, table[:, 1:].ravel()])
    return len(header).to_bytes(8) + header + tokens.tobytes() + numbers.astype(np.int32).tobytes()


@cache
def vocabulary(read: Callable[[Checkpoint], dict[str, Any]], checkpoint: Checkpoint) -> Vocabulary:
    """``read`` gives the checkpoint's tokenizer in the form of a ``tokenizer.json``."""
    path = built_path("tokens", checkpoint.key)
    return Vocabulary(built(path, lambda: _packed(read(checkpoint))))
