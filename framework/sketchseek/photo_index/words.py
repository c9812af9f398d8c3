"""Split names, keywords and queries into words, all in the same way."""

import re
import unicodedata

# Chinese and Japanese have no spaces, so each character is a word.
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|\d+|[^\W\d_{_IDEOGRAPHS}]+")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


def words_of(text: str) -> list[str]:
    """In lower case. "LisbonTrip2019" gives lisbontrip, 2019, lisbon and trip."""
    text = unicodedata.normalize("NFKC", text)
    words = plain_words(text)
    return list(dict.fromkeys(words + plain_words(_HUMP.sub(" ", text))))


def plain_words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
