"""The words of a query, and which of a model's names they stand for."""

import re
import unicodedata
from functools import lru_cache

from sketchseek import Vocabulary

Words = tuple[str, ...]

# A decimal, a word, a mark that separates, or a symbol such as an emoji, which may be meant as one.
_WORD = r"\d+\.\d+|[^\W_]+|[,;&+]|[^\w\s\x00-\xff\u2000-\u206f\u3000-\u303f\ufeff]"

NUMBERS = (
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen",
)  # fmt: skip

# Each phrase with the word that the grammar knows it by.
_GRAMMAR = {
    "left of": "left of|to the left of|on the left of|at the left of|to left of|left to|left from"
    "|to the left side of|on the left side of|on the left hand side of",
    "right of": "right of|to the right of|on the right of|at the right of|to right of|right from"
    "|to the right side of|on the right side of|on the right hand side of|right to",
    "above": "above|over|higher than",
    "below": "below|lower than",
    "under": "under|underneath|beneath",
    "on": "on|upon|atop|on top of|on the top of|sitting on|standing on|parked on",
    "next to": "next to|beside|besides|near|near to|by|close to|alongside|adjacent to",
    "between": "between|in between",
    "and": "and|&|+|plus|as well as",
    "with": "with",
    ",": ",|;",
    "that": "that|which|who",
    "is": "is|are",
    "a": "a|an|some",
    "the": "the",
    "another": "another|a second|the other",
    "2": "a pair of|a couple of|both",
    "several": "several|many|a few|lots of|a lot of",
    "not": "no|not|without|except|or|but",
    "": "there is|there are|there s|find|show me|search for|a photo of|photo of|photos of"
    "|photos with|a picture of|picture of|pictures of|pictures with|an image of|images of",
}  # fmt: skip

# Words that mean the same. A model's own names always come first.
_SYNONYMS = (
    "person|man|woman|human|pedestrian|child|kid|boy|girl",
    "car|automobile|auto|vehicle",
    "sea|ocean",
    "sand|beach",
    "road|street|highway",
    "sidewalk|pavement|footpath",
    "building|house|skyscraper",
    "mountain|hill",
    "plant|bush|shrub",
    "rock|stone|boulder",
    "river|stream|creek",
    "field|meadow",
    "grass|lawn",
    "fence|railing",
    "sign|signpost|road sign|traffic sign",
    "streetlight|street light|street lamp|streetlamp|lamppost",
    "staircase|stairs|stairway",
    "boat|ship",
    "aeroplane|airplane|plane|aircraft",
    "bicycle|bike",
    "motorbike|motorcycle",
    "sofa|couch",
    "tv|television|tv monitor|tvmonitor",
    "cow|cattle",
    "grey|gray",
    "purple|violet",
    "striped|stripy|stripey",
    "spotted|spotty|dotted",
)
# Narrower words, among them the categories of sketches, that find their broader object.
_KINDS = {
    "car": "race car|suv|sedan|van|pickup truck|taxi",
    "boat": "sailboat|speed boat|canoe",
    "tree": "palm tree",
    "plant": "potted plant|cactus|flower with stem",
    "flower": "flower with stem",
    "person": "person walking|person sitting",
    "bird": "flying bird|standing bird|pigeon|seagull|parrot|owl|duck|swan",
    "building": "church|castle|barn",
    "chair": "armchair",
}
_PLURALS = {
    "person": "people", "man": "men", "woman": "women", "child": "children", "mouse": "mice",
    "goose": "geese", "foot": "feet", "tooth": "teeth", "knife": "knives", "leaf": "leaves",
    "shelf": "shelves", "wolf": "wolves",
}  # fmt: skip


def words_of(text: str) -> Words:
    """Lower-case words, with the punctuation that the grammar has no use for taken out."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # A sentence break separates as a comma does.
    return tuple(re.findall(_WORD, re.sub(r"[.!?]\s+(?=\w)", ",", folded)))


@lru_cache(8)
def lexicon(vocabulary: Vocabulary) -> dict[Words, tuple[str, str]]:
    """Each known phrase with its role (object, objects, attribute or grammar) and meaning."""
    entries = {
        words_of(phrase): ("grammar", meaning)
        for meaning, phrases in _GRAMMAR.items()
        for phrase in phrases.split("|")
    }
    entries |= {(word,): ("grammar", str(count)) for count, word in enumerate(NUMBERS, 1)}
    own = {words_of(name): ("attribute", name) for name in vocabulary.attributes}
    for name in vocabulary.objects:
        # An orange can be orange, so the grammar decides by what follows.
        is_both = name in vocabulary.attributes
        own[words_of(name)] = ("either" if is_both else "object", name)
    synonyms = {
        words_of(kind): own[(name,)]
        for name, kinds in _KINDS.items()
        for kind in kinds.split("|")
        if (name,) in own
    }
    for group in _SYNONYMS:
        spellings = list(map(words_of, group.split("|")))
        if meanings := [own[words] for words in spellings if words in own]:
            synonyms |= dict.fromkeys(spellings, meanings[0])
    names = {words: meaning for words, meaning in (synonyms | own).items() if words}
    for (*first, last), (role, name) in names.items():
        if role != "attribute":
            entries |= {(*first, plural): ("objects", name) for plural in _plurals(last)}
            if last.endswith("s"):
                entries.setdefault((*first, last[:-1]), ("object", name))
    return entries | names


def _plurals(noun: str) -> list[str]:
    irregular = [_PLURALS[noun]] if noun in _PLURALS else []
    return [*irregular, f"{noun}s", f"{noun}es", *([f"{noun[:-1]}ies"] if noun[-1] == "y" else [])]
