"""The words of a query, and which of a model's names they stand for."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sketchseek import Substitution, Vocabulary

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
    "above": "above|over|higher than|flying over|flying above",
    "below": "below|lower than",
    "under": "under|underneath|beneath",
    "on": "on|upon|onto|atop|on top of|on the top of|riding|riding on|rides",
    "in": "in|inside|inside of|into|within|in front of|behind",
    "next to": "next to|beside|besides|near|near to|by|close to|alongside|adjacent to|at|along",
    "between": "between|in between",
    "and": "and|&|+|plus|as well as",
    "with": "with|of|full of|holding|holds|carrying|wearing|using|eating|playing|throwing",
    # A posture is not seen, and says nothing about where things are.
    "pose": "sitting|sits|standing|stands|lying|laying|sleeping|resting|parked|walking|running"
    "|flying|floating|grazing|swimming|sailing|driving",
    ",": ",|;",
    "that": "that|which|who",
    "is": "is|are",
    "a": "a|an|some|his|her|their|its",
    "the": "the",
    "another": "another|a second|the other",
    "pair": "a pair of",
    "2": "a couple of|both",
    "several": "several|many|a few|lots of|a lot of|a group of|a herd of|a flock of|a crowd of",
    "not": "no|not|without|except|or|but",
    "": "there is|there are|there s|find|show me|search for|a photo of|photo of|photos of"
    "|photos with|a picture of|picture of|pictures of|pictures with|an image of|images of"
    "|a slice of|a piece of",
}  # fmt: skip

# Words that mean the same. A model's own names always come first.
_SYNONYMS = (
    "person|human|someone|somebody", "car|automobile|auto", "sea|ocean", "road|street",
    "sidewalk|pavement", "rock|stone", "sign|signpost", "road sign|traffic sign|street sign",
    "streetlight|street light|street lamp|lamppost|lamp post", "bush|shrub", "stream|creek",
    "traffic light|traffic signal|stop light", "crosswalk|zebra crossing|pedestrian crossing",
    "staircase|stairs|stairway|steps", "aeroplane|airplane|plane|aircraft", "bear|bear animal",
    "bicycle|bike", "motorbike|motorcycle", "truck|lorry", "fire hydrant|hydrant", "sofa|couch",
    "tv|television|tv monitor|telly", "potted plant|pot plant|house plant", "cat|kitty",
    "cell phone|mobile phone|mobile", "phone|telephone", "refrigerator|fridge",
    "remote|remote control", "hair drier|hair dryer", "microwave|microwave oven", "oven|stove",
    "sports ball|ball", "tennis racket|tennis racquet", "racket|racquet", "mouse|computer mouse",
    "teddy bear|teddy", "handbag|purse", "backpack|rucksack", "suitcase|luggage", "tie|necktie",
    "donut|doughnut", "cow|cattle", "grey|gray", "purple|violet", "striped|stripy|stripey",
    "spotted|spotty|dotted", "keyboard|computer keyboard", "flower|flower with stem",
)  # fmt: skip
# Words that are close enough to stand in for each other, and do not mean the same.
_RELATED = (
    "sand|beach", "road|street|highway", "sidewalk|pavement|footpath", "mountain|hill",
    "plant|bush|shrub", "rock|stone|boulder", "river|stream|creek", "field|meadow", "grass|lawn",
    "fence|railing", "sign|signpost|road sign|traffic sign|street sign", "boat|ship",
    "dining table|table", "cell phone|phone|mobile phone|mobile|smartphone|telephone",
    "baseball glove|glove|mitt", "tennis racket|racket|racquet|tennis racquet",
)  # fmt: skip
# Words that are true of any object which stands in for them: every car is a vehicle.
_GENERAL = (
    "vehicle|plant|building|water|sign|signpost|computer|screen|bag|table|phone|telephone|glove"
    "|racket|racquet|rock|stone|road|boat|grass|field"
)
# Words that find an object which is not quite what they name, mostly narrower ones such as the
# categories of sketches. The first object that a model has takes the word.
_KINDS = {
    "person": "man|woman|pedestrian|child|kid|boy|girl|baby|lady|guy|adult|santa claus",
    "truck": "pickup truck|pickup|fire truck|fire engine",
    "car": "vehicle|race car|sports car|police car|suv|sedan|van|pickup truck|taxi",
    "bus": "school bus",
    "train": "tram|locomotive",
    "aeroplane": "jet",
    "boat": "sailboat|speed boat|canoe|kayak|yacht",
    "tree": "palm tree",
    "plant": "potted plant|cactus|flower with stem",
    "potted plant": "plant|cactus",
    "building": "house|skyscraper|church|castle|barn|windmill",
    "house": "building",
    "sea": "water",
    "river": "water",
    "sign": "stop sign",
    "stop sign": "sign",
    "bird": "pigeon|seagull|parrot|owl|duck|swan|goose|penguin|rooster",
    "cat": "kitten",
    "dog": "puppy",
    "horse": "pony",
    "sheep": "lamb",
    "cow": "calf|bull",
    "bear": "panda|polar bear",
    "chair": "armchair",
    "dining table": "desk|kitchen table|coffee table",
    "tv": "computer monitor|monitor|screen",
    "laptop": "computer",
    "clock": "alarm clock",
    "cup": "mug|beer mug|teacup|coffee cup|coffee mug|cup of coffee|cup of tea",
    "wine glass": "glass of wine",
    "bottle": "wine bottle|water bottle|beer bottle|bottle of wine",
    "sandwich": "hamburger|burger",
    "handbag": "bag",
    "sports ball": "football|soccer ball|basketball|baseball|tennis ball",
    "baseball bat": "bat",
}
PLURALS = {
    "person": "people", "man": "men", "woman": "women", "child": "children", "mouse": "mice",
    "goose": "geese", "foot": "feet", "tooth": "teeth", "knife": "knives", "leaf": "leaves",
    "shelf": "shelves", "wolf": "wolves", "calf": "calves", "cactus": "cacti",
}  # fmt: skip


def words_of(text: str) -> Words:
    """Lower-case words, with the punctuation that the grammar has no use for taken out."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # A sentence break separates as a comma does.
    return tuple(re.findall(_WORD, re.sub(r"[.!?]\s+(?=\w)", ",", folded)))


class Entry(NamedTuple):
    """``role`` is "object", "objects", "attribute", "either" or "grammar"."""

    role: str
    meaning: str
    substitution: Substitution | None = None


@lru_cache(8)
def lexicon(vocabulary: Vocabulary) -> dict[Words, Entry]:
    entries = {
        words: Entry("grammar", meaning)
        for meaning, phrases in _GRAMMAR.items()
        for words in _phrases(phrases)
    }
    entries |= {(word,): Entry("grammar", str(count)) for count, word in enumerate(NUMBERS, 1)}
    own = {words_of(name): Entry("attribute", name) for name in vocabulary.attributes}
    for name in vocabulary.objects:
        # An orange can be orange, so the grammar decides by what follows.
        is_both = name in vocabulary.attributes
        own[words_of(name)] = Entry("either" if is_both else "object", name)
    same = _spread(_SYNONYMS, own) | own
    related = _spread(_RELATED, same) | same
    kinds = {
        words: related[words_of(name)]
        for name, phrases in reversed(_KINDS.items())
        if words_of(name) in related
        for words in _phrases(phrases)
    }
    stand_ins = {
        words: Entry(role, name, Substitution(" ".join(words), name, words in _phrases(_GENERAL)))
        for words, (role, name, _) in (kinds | related).items()
    }
    named = {words: entry for words, entry in (stand_ins | same).items() if words}
    # People write "wineglass" and "wine glass" alike.
    names = {("".join(words),): entry for words, entry in named.items()} | named
    # A stand-in comes first, so that its plural never hides that of a true name.
    for (*first, last), entry in sorted(names.items(), key=lambda pair: not pair[1].substitution):
        if entry.role != "attribute":
            entries |= {(*first, many): entry._replace(role="objects") for many in _plurals(last)}
            if last.endswith("s") and not last.endswith(("ss", "us")):
                entries.setdefault((*first, last[:-1]), entry._replace(role="object"))
    return entries | names


def _spread(groups: Sequence[str], known: Mapping[Words, Entry]) -> dict[Words, Entry]:
    """Every phrase of a group means what the group's first known phrase does."""
    return {
        words: meanings[0]
        for group in map(_phrases, groups)
        if (meanings := [known[words] for words in group if words in known])
        for words in group
    }


def _phrases(alternatives: str) -> list[Words]:
    return [words_of(phrase) for phrase in alternatives.split("|")]


def _plurals(noun: str) -> list[str]:
    irregular = [PLURALS[noun]] if noun in PLURALS else []
    if noun.endswith(("s", "x", "z", "ch", "sh", "o")):
        irregular.append(f"{noun}es")
    return [*irregular, f"{noun}s", *([f"{noun[:-1]}ies"] if noun[-1] == "y" else [])]
